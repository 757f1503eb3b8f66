#include "service/station.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <future>
#include <nlohmann/json.hpp>
#include <oreflow/errors.hpp>
#include <oreflow/secret.hpp>

#include "service/remote_line.hpp"

namespace oreflow::core {
namespace {

using Json = nlohmann::json;
using Seconds = std::chrono::duration<double>;

constexpr double kDrainPatienceS = 4;  // for a line that is being replaced
constexpr double kHealthyAfterS = 60;  // from then on a failure is a first one again
// Each holds a worker and the line's memory until its node returns.
constexpr std::size_t kMaxAbandoned = 3;

const std::string kDown = "line/down";
const std::string kStuck = "line/stuck";

bool is_live(const Graph& graph) { return graph.nodes.at(0).setup.has_trait(kLive); }

}  // namespace

struct Station::Replacement {
  CheckedLine line;
  std::promise<void> done;
};

Station::Station(CheckedLine line, Works& works, Options options)
    : works_(works),
      alarms_(works.environment.alarms),
      options_(std::move(options)),
      name_(line.plan->spec.name),
      failure_(options_.earlier_failure) {
  last_report_.name = name_;
  const bool kept = line.plan->spec.kept;
  try {
    if (kept || is_live(line.graph)) {
      folder_ = works.environment.state.take_line(name_);
      socket_.emplace(folder_, options_.in_child ? ControlSocket::For::parent : ControlSocket::For::people,
                      [this](const Json& request) { return ask(request); });
    }
  } catch (const std::exception& error) {
    if (kept) throw;
    folder_.clear();
    works.environment.log(LogLevel::warning,
                          fmt::format("{}: `top` and `arm` cannot reach this line: {}", name_, error.what()));
  }
  if (!failure_.empty()) alarms_.raise(name_, kDown, failure_);
  take(std::move(line));
}

Station::~Station() {
  stop();
  thread_ = {};
  socket_.reset();
  life_.reset();
  abandoned_.clear();
  for (const Alarm& alarm : alarms_.active(name_)) alarms_.end(name_, alarm.name);
  works_.environment.state.release_line(name_);
}

void Station::take(CheckedLine line) {
  const std::shared_ptr<const LinePlan> plan = line.plan;
  const bool live = is_live(line.graph);
  auto life = std::make_unique<Life>();
  if (plan->spec.own_process)
    life->line = remote_line(*plan, {.threads = works_.threads,
                                     .state = works_.environment.state.root(),
                                     .folder = folder_,
                                     .earlier_failure = failure_});
  else
    life->line = std::make_shared<LocalLine>(std::move(line), folder_, works_);
  const Lock lock(mutex_);
  plan_ = plan;
  live_ = live;
  life_ = std::move(life);
}

void Station::start_source() { life_->line->start_source(); }

void Station::start_rest() {
  life_->line->start_rest();
  const Lock lock(mutex_);
  life_->started = true;
}

void Station::cancel() { life_->line->cancel(); }

void Station::go() {
  thread_ = std::jthread([this] { tend(); });
}

// Gives the failure, if the line cannot start.
std::optional<std::string> Station::begin() {
  try {
    if (!life_) {
      Errors errors;
      CheckedLine again = LineChecker(works_.environment, true).check_again(plan_, errors);
      if (!errors.empty()) return errors_text(errors);
      take(std::move(again));
    }
    if (!life_->started) {
      start_source();
      start_rest();
    }
  } catch (...) {
    const std::string failure = current_error();
    if (life_) cancel();
    retire();
    return failure;
  }
  life_->thread = std::jthread([this, &life = *life_] {
    life.line->run();
    const Lock lock(mutex_);
    life.over = true;
    changed_.notify_all();
  });
  set_state("running");
  return std::nullopt;
}

// Keeps the alarms current. True if the line is beyond hope.
bool Station::inspect(bool& was_down) {
  const LineLife& line = *life_->line;
  const LineSpec& spec = plan_->spec;
  if (was_down && line.is_under_way()) {
    was_down = false;
    alarms_.clear(name_, kDown);
  }
  const std::optional<std::string> stuck = line.node_busy_for(spec.stuck_after_s);
  set_state(stuck ? "stuck" : "running");
  if (!stuck) {
    alarms_.clear(name_, kStuck);
    return false;
  }
  alarms_.raise(name_, kStuck, fmt::format("{} has not returned for over {} s", *stuck, spec.stuck_after_s));
  return spec.in_plant_file && abandoned_.size() < kMaxAbandoned &&
         line.node_busy_for(2 * spec.stuck_after_s);
}

// Until the line ends or is given up. Gives its failure.
std::optional<std::string> Station::watch() {
  const double began_s = steady_time_s();
  const Seconds period(std::min(plan_->spec.stuck_after_s / 4, 0.25));
  std::optional<double> told_to_stop_s;
  const auto must_stop = [&] { return !told_to_stop_s && (stopping_ || replacement_); };
  for (bool was_down = !failure_.empty();;) {
    Lock lock(mutex_);
    changed_.wait_for(lock, period, [&] { return life_->over || life_->given_up || must_stop(); });
    if (life_->over || life_->given_up) break;
    if (must_stop()) {
      told_to_stop_s = steady_time_s();
      life_->line->stop();
    }
    const bool overdue = replacement_ && steady_time_s() - *told_to_stop_s > kDrainPatienceS;
    lock.unlock();
    if (overdue || (live_ && !told_to_stop_s && inspect(was_down))) {
      life_->line->give_up();
      break;
    }
  }
  if (steady_time_s() - began_s > kHealthyAfterS) backoff_.reset();
  alarms_.end(name_, kStuck);
  if (plan_->spec.own_process) life_->thread.join();
  retire();
  const Lock lock(mutex_);
  return last_report_.failure;
}

void Station::retire() {
  std::vector<std::unique_ptr<Life>> destroyed_after_unlocking;
  const Lock lock(mutex_);
  if (life_) {
    last_report_ = life_->line->report();
    abandoned_.push_back(std::move(life_));
  }
  for (auto& life : abandoned_)
    if (life->over || !life->thread.joinable()) destroyed_after_unlocking.push_back(std::move(life));
  std::erase(abandoned_, nullptr);
}

// Between two lives. False if there is to be no other.
bool Station::rest(const std::string& failure) {
  Lock lock(mutex_);
  failure_ = without_passwords(failure);
  const bool in_service = plan_->spec.in_plant_file && !options_.in_child;
  const auto called = [&] { return stopping_ || replacement_; };
  if (called()) return !stopping_;
  if (!failure.empty() && in_service && live_) {
    state_ = "restarting";
    ++restarts_;
    const double pause_s = backoff_.next_s();
    works_.environment.log(LogLevel::error,
                           fmt::format("{}: {}; it restarts in {} s", name_, failure, pause_s));
    alarms_.raise(name_, kDown, failure);
    changed_.wait_for(lock, Seconds(pause_s), called);
    return !stopping_;
  }
  state_ = failure.empty() ? "ended" : "failed";
  if (!failure.empty()) last_report_.failure = failure;
  ended_ = true;
  lock.unlock();
  options_.on_end();
  lock.lock();
  changed_.wait(lock, called);
  ended_ = stopping_;
  return !stopping_;
}

void Station::tend() {
  for (std::optional<std::string> failure = begin();;) {
    if (!failure) failure = watch();
    if (!rest(failure.value_or(""))) break;
    Lock lock(mutex_);
    const std::shared_ptr<Replacement> replacement = std::exchange(replacement_, nullptr);
    const std::shared_ptr<const LinePlan> old = plan_;
    if (replacement) failure_.clear();
    state_ = "starting";
    lock.unlock();
    if (replacement) {
      try {
        take(std::move(replacement->line));
        if (const auto refused = begin()) throw std::runtime_error(*refused);
        backoff_.reset();
        alarms_.clear(name_, kDown);
        replacement->done.set_value();
        failure.reset();
        continue;
      } catch (...) {
        lock.lock();
        plan_ = old;
        lock.unlock();
        replacement->done.set_exception(std::current_exception());
      }
    }
    failure = begin();
  }
  {
    const Lock lock(mutex_);
    ended_ = true;
    replacement_ = nullptr;
  }
  options_.on_end();
}

void Station::replace(CheckedLine line) {
  Lock lock(mutex_);
  if (stopping_) throw std::runtime_error("the run is stopping");
  replacement_ = std::make_shared<Replacement>(Replacement{std::move(line)});
  std::future<void> done = replacement_->done.get_future();
  changed_.notify_all();
  lock.unlock();
  done.get();
}

void Station::stop() {
  const Lock lock(mutex_);
  stopping_ = true;
  changed_.notify_all();
}

void Station::give_up() {
  const std::shared_ptr<LineLife> line = current();
  if (!line) return;
  line->give_up();
  const Lock lock(mutex_);
  if (life_) life_->given_up = true;
  last_report_ = line->report();
  if (!last_report_.failure) last_report_.failure = "it did not end in time";
  ended_ = true;
  changed_.notify_all();
}

std::shared_ptr<LineLife> Station::current() const {
  const Lock lock(mutex_);
  return life_ && life_->started ? life_->line : nullptr;
}

void Station::set_state(const char* state) {
  const Lock lock(mutex_);
  state_ = state;
}

bool Station::has_ended() const {
  const Lock lock(mutex_);
  return ended_;
}

bool Station::is_held() const {
  const Lock lock(mutex_);
  return (life_ && life_->given_up && !life_->over) ||
         std::ranges::any_of(abandoned_, [](const auto& life) { return !life->over; });
}

std::shared_ptr<const LinePlan> Station::plan() const {
  const Lock lock(mutex_);
  return plan_;
}

LineReport Station::report() const {
  const Lock lock(mutex_);
  LineReport report = !ended_ && life_ && life_->started ? life_->line->report() : last_report_;
  if (!ended_) report.failure.reset();
  return report;
}

Json Station::status(const Json& request) {
  Json status{{"columns", Json::array()}, {"alarms", Json::array()}};
  if (!request.value("brief", false)) status["nodes"] = Json::array();
  for (const char* count : {"samples", "dropped", "good", "uncertain", "bad"}) status[count] = 0;
  for (const char* unknown : {"rate_hz", "latency_p50_s", "latency_p99_s", "time_s", "wall_clock", "age_s",
                              "source", "origin", "quality", "reason"})
    status[unknown] = nullptr;
  status["pid"] = getpid();
  try {
    if (const std::shared_ptr<LineLife> line = current()) status.update(line->ask(request));
  } catch (const std::exception&) {
    // Its process is ending or frozen, which the state below is about to show.
  }
  for (const Json& alarm : alarms_json(alarms_.active(name_)))
    if (std::ranges::none_of(status["alarms"],
                             [&](const Json& other) { return other["name"] == alarm["name"]; }))
      status["alarms"].push_back(alarm);
  const Lock lock(mutex_);
  // A child knows better whether it is stuck.
  if (!status.contains("state") || std::string_view(state_) != "running") status["state"] = state_;
  status.update({{"name", name_},
                 {"live", live_},
                 {"restarts", restarts_},
                 {"failure", failure_.empty() || status["state"] == "running" ? Json() : Json(failure_)}});
  return status;
}

Json Station::ask(const Json& request) {
  const std::string what = request.at("ask");
  if (what == "status") return status(request);
  if (what == "acknowledge") {
    const std::string alarm = request.at("alarm");
    if (alarms_.acknowledge(name_, alarm, request.at("who"))) return {{"acknowledged", alarm}};
    if (!plan()->spec.own_process)
      throw std::runtime_error(fmt::format("line '{}' has no alarm '{}' now", name_, alarm));
  }
  const std::shared_ptr<LineLife> line = current();
  if (!line) throw std::runtime_error(fmt::format("line '{}' is not running", name_));
  return line->ask(request);
}

}  // namespace oreflow::core
