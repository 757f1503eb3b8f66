#include "guard/controller.hpp"

#include <algorithm>

#include "guard/register_lock.hpp"

namespace oreflow::core {
namespace {

constexpr const char* kNotLive = "only a live source may move a real plant";

// A node's folder is LINE/nodes/NODE.
AuditLog audit_log_of(Host& host) {
  return AuditLog(std::filesystem::path(host.state_folder()).parent_path().parent_path());
}

}  // namespace

template <class Action>
auto Controller::with_guard(Action action) {
  struct Noting {
    Controller& self;
    ~Noting() {
      for (const Guard::Event& event : self.guard_.take_events()) self.journal_.add(event);
    }
  };
  const std::scoped_lock lock(mutex_);
  const Noting afterwards{*this};
  return action(guard_, settings_.plant == Plant::simulated ? sample_time_s_ : steady_time_s());
}

Controller::Controller(Settings settings, Actuator& driver, Host& host)
    : settings_(std::move(settings)),
      driver_(driver),
      host_(host),
      journal_(audit_log_of(host), settings_.node, settings_.plant == Plant::simulated),
      guard_(settings_.rules, settings_.limits, settings_.plant == Plant::simulated ? 0 : steady_time_s()) {
  if (settings_.plant == Plant::simulated) return;
  const bool real = settings_.plant == Plant::real;
  if (real && !settings_.rules.needs_lease) locks_ = lock_registers(settings_.registers);
  if (real) recall_moves();
  with_guard([&](Guard& guard, double now_s) {
    guard.disarm(real ? "" : "oreflow", real ? "not armed since the line started" : kNotLive, now_s);
  });
  journal_.flush(steady_time_s());
}

// A restart must not renew the dwell time or the cumulative limit.
void Controller::recall_moves() {
  double longest_s = 0;
  for (const Limits& limits : settings_.limits)
    longest_s = std::max({longest_s, limits.cumulative_s, limits.dwell_s, limits.step / limits.rate_per_s});
  const double wall_s = wall_time_s();
  const double now_s = steady_time_s();
  for (const Journal::PastMove& move : journal_.moves_since(wall_s - longest_s)) {
    const auto found = std::ranges::find(settings_.limits, move.setpoint, &Limits::name);
    if (found != settings_.limits.end())
      guard_.recall(found - settings_.limits.begin(), now_s - std::max(0.0, wall_s - move.time_s), move.size);
  }
}

// A new clip is a new simulated plant.
void Controller::begin_simulated_sample(const Sample& sample) {
  const bool new_clip = std::exchange(clip_, sample.clip) != sample.clip;
  {
    const std::scoped_lock lock(mutex_);
    sample_time_s_ = new_clip ? *sample.time_s : std::max(sample_time_s_, *sample.time_s);
    if (new_clip) guard_ = Guard(settings_.rules, settings_.limits, sample_time_s_);
  }
  driver_.reach(sample);
  if (!read_plant()) {
    if (new_clip) clip_.reset();
  } else if (new_clip) {
    with_guard([](Guard& guard, double now_s) { guard.arm("the simulator", now_s); });
  }
}

Guard::Status Controller::offer(Guard::Offer offer, const Sample& sample) {
  const bool in_lockstep = settings_.plant == Plant::simulated && offer.unfit.empty();
  (sample.origin == Origin::live || sample.origin == Origin::late ? seen_live_ : seen_other_) = true;
  if (in_lockstep) begin_simulated_sample(sample);
  with_guard([&](Guard& guard, double now_s) {
    offer.captured_s += now_s;
    offer.lease_until_s += now_s;
    guard.offer(offer, now_s);
  });
  if (in_lockstep && linked_) write_moves();
  if (settings_.plant != Plant::real) report();
  return status();
}

// With a lease, a standby on the same machine may run too: the locks go with the lease.
bool Controller::is_the_writer() {
  if (!settings_.rules.needs_lease) return true;
  std::string fault;
  const bool leased = with_guard([](Guard& guard, double now_s) { return guard.holds_lease(now_s); });
  try {
    if (!leased)
      locks_.clear();
    else if (locks_.empty() && settings_.plant == Plant::real)
      locks_ = lock_registers(settings_.registers);
  } catch (...) {
    fault = current_error();
  }
  with_guard([&](Guard& guard, double now_s) {
    lock_fault_ = fault;
    guard.block(audit_fault_.empty() ? lock_fault_ : audit_fault_, now_s);
  });
  return leased && fault.empty();
}

void Controller::lose_link() {
  linked_ = false;
  next_attempt_s_ = steady_time_s() + backoff_.next_s();
}

bool Controller::read_plant() {
  try {
    // Life comes second, since only `read` connects; but a plant that takes none counts as gone.
    const Actuator::Reading reading = driver_.read();
    const auto observe = [&] {
      with_guard([&](Guard& guard, double now_s) { guard.observe(reading, now_s); });
    };
    const bool was_linked = linked_;
    if (was_linked) observe();
    if (is_the_writer() && may_show_life()) driver_.show_life(status().healthy);
    if (!was_linked) observe();
  } catch (...) {
    with_guard([why = current_error()](Guard& guard, double now_s) { guard.lose_link(why, now_s); });
    lose_link();
    return false;
  }
  backoff_.reset();
  return linked_ = true;
}

// False where the link is gone.
bool Controller::write(const Guard::Move& move) {
  // Entered first: what the log cannot hold is not written.
  journal_.add(settings_.limits[move.setpoint].name, move);
  report();
  const std::scoped_lock lock(writing_);
  const bool is_writer = is_the_writer();
  if (!with_guard([&](Guard& guard, double now_s) { return guard.may_write(move, now_s); }) || !is_writer)
    return true;
  Guard::Outcome outcome = Guard::Outcome::written;
  std::string why;
  try {
    driver_.write(move.setpoint, move.to);
  } catch (const Actuator::Refused& refusal) {
    outcome = Guard::Outcome::refused;
    why = refusal.what();
  } catch (...) {
    outcome = Guard::Outcome::unknown;
    why = current_error();
    lose_link();
  }
  with_guard([&](Guard& guard, double now_s) { guard.wrote(move, outcome, why, now_s); });
  return outcome != Guard::Outcome::unknown;
}

void Controller::write_moves() {
  for (std::size_t i = 0; i < settings_.limits.size(); ++i) {
    const auto move = with_guard([](Guard& guard, double now_s) { return guard.next_move(now_s); });
    if (!move || !write(*move) || !read_plant()) return;
  }
}

void Controller::exchange() {
  if (steady_time_s() >= next_attempt_s_ && read_plant()) write_moves();
  report();
}

void Controller::report(bool is_last) {
  const std::scoped_lock lock(reporting_);
  std::string fault;
  try {
    journal_.flush(with_guard([](Guard& /*guard*/, double now_s) { return now_s; }), is_last);
  } catch (...) {
    fault = "the audit log cannot be written: " + current_error();
  }
  auto alarms = with_guard([&](Guard& guard, double now_s) {
    audit_fault_ = fault;
    guard.block(audit_fault_.empty() ? lock_fault_ : audit_fault_, now_s);
    return guard.status(now_s).alarms;
  });
  if (!fault.empty()) alarms["audit"] = fault;
  if (alarms == alarms_) return;
  for (const auto& alarm : alarms_)
    if (!alarms.contains(alarm.first)) host_.clear_alarm(alarm.first);
  for (const auto& alarm : alarms) host_.raise_alarm(alarm.first, alarm.second);
  alarms_ = std::move(alarms);
}

void Controller::close() {
  with_guard([](Guard& guard, double now_s) { guard.disarm("oreflow", "the line has ended", now_s); });
  try {
    if (linked_ && is_the_writer() && may_show_life()) driver_.show_life(false);
  } catch (...) {
    host_.log(LogLevel::warning, "could not tell the plant that control has ended: " + current_error());
  }
  if (settings_.plant != Plant::out_of_reach) driver_.close();
  with_guard([](Guard& guard, double now_s) { guard.lose_link("", now_s); });
  locks_.clear();
  report(true);
}

std::string Controller::obstacle_to_arming() {
  if (settings_.plant == Plant::out_of_reach ||
      (settings_.plant == Plant::real && seen_other_ && !seen_live_))
    return kNotLive;
  return with_guard([&](Guard& guard, double now_s) {
    return audit_fault_.empty() ? guard.obstacle_to_arming(now_s) : audit_fault_;
  });
}

void Controller::arm(const std::string& who) {
  with_guard([&](Guard& guard, double now_s) {
    if (!guard.arm(who, now_s)) throw std::runtime_error(guard.obstacle_to_arming(now_s));
  });
  report();
}

void Controller::disarm(const std::string& who) {
  with_guard([&](Guard& guard, double now_s) { guard.disarm(who, "disarmed by " + who, now_s); });
  { const std::scoped_lock until_written(writing_); }
  report();
}

Guard::Status Controller::status() {
  return with_guard([](Guard& guard, double now_s) { return guard.status(now_s); });
}

}  // namespace oreflow::core
