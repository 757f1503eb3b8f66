#include "guard/guard.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

namespace oreflow::core {
namespace {

using Kind = Guard::Event::Kind;

constexpr const char* kEnableBit = "the enable bit";

std::optional<double> finite_at(const Guard::Values& values, std::size_t position) {
  return position < values.size() && values[position] && std::isfinite(*values[position]) ? values[position]
                                                                                          : std::nullopt;
}

}  // namespace

std::string_view name_of(ControlState state) {
  constexpr std::array kNames{"advising", "armed", "holding", "suspended"};
  return kNames.at(static_cast<std::size_t>(state));
}

Guard::Guard(Rules rules, std::vector<Limits> limits, double now_s)
    : rules_(rules), state_since_s_(now_s), captured_s_(now_s), wished_s_(now_s) {
  setpoints_.reserve(limits.size());
  for (Limits& one : limits) setpoints_.push_back({std::move(one)});
}

void Guard::recall(std::size_t setpoint, double time_s, double size) {
  Moves& moves = setpoints_.at(setpoint).moves;
  moves.add(std::max(time_s, moves.last_s()), size);
}

std::string Guard::obstacle_to_arming(double now_s) const {
  if (!has_reading(now_s)) return plant_fault(now_s);
  return enabled_ == false ? "the plant's enable bit is off" : "";
}

bool Guard::arm(const std::string& who, double now_s) {
  if (!obstacle_to_arming(now_s).empty()) return false;
  armed_ = true;
  tripped_ = false;
  events_.push_back({Kind::armed, who});
  settle(now_s);
  return true;
}

void Guard::disarm(const std::string& who, const std::string& why, double now_s) {
  armed_ = false;
  tripped_ = who.empty();
  why_disarmed_ = why;
  events_.push_back({Kind::disarmed, who, why});
  settle(now_s);
}

void Guard::offer(const Offer& offer, double now_s) {
  settle(now_s);
  captured_s_ = std::min(offer.captured_s, now_s);
  lease_until_s_ = offer.lease_until_s;
  unfit_ = offer.unfit;
  if (offer.fault) fault_ = *offer.fault;
  for (std::size_t i = 0; i < setpoints_.size(); ++i) {
    Setpoint& setpoint = setpoints_[i];
    if (const std::optional<double> wish = finite_at(offer.wishes, i)) {
      drop(setpoint, "a newer wish came first");
      setpoint.waiting = {*wish, captured_s_};
      setpoint.advised = std::clamp(*wish, setpoint.limits.min, setpoint.limits.max);
      wished_s_ = now_s;
    }
    if (!fault_.empty()) setpoint.advised.reset();
  }
  settle(now_s);
}

// Empty, or why the value is cause to disarm.
std::string Guard::check_value(Setpoint& setpoint, double now_s) {
  const Limits& limits = setpoint.limits;
  const double value = *setpoint.present;
  const bool as_before = !setpoint.expected || limits.agree(value, *setpoint.expected);
  if (!setpoint.unconfirmed) {
    if (!setpoint.expected || !armed_) setpoint.expected = value;
    if (as_before || !armed_) return "";
    return fmt::format("operator override: {} went from {:g} to {:g}", limits.name, *setpoint.expected,
                       value);
  }
  const Unconfirmed write = *setpoint.unconfirmed;
  const bool arrived = limits.agree(value, write.value);
  if (!arrived && now_s < write.deadline_s) return "";
  setpoint.unconfirmed.reset();
  setpoint.expected = arrived ? write.value : value;
  if (arrived) events_.push_back({Kind::confirmed, limits.name, "", value});
  if (arrived || (write.may_be_lost && as_before)) return "";
  return fmt::format("read-back disagrees: {} was written as {:g} and reads {:g}", limits.name, write.value,
                     value);
}

void Guard::follow_enable_bit(std::optional<bool> enabled, double now_s) {
  const std::optional<bool> before = std::exchange(enabled_, enabled);
  if (enabled == false && armed_) disarm(kEnableBit, "the plant's enable bit is off", now_s);
  // Only a rise that was seen counts: a bit that was left on arms nothing after a restart.
  if (enabled == true && before == false) arm(kEnableBit, now_s);
}

void Guard::observe(const Actuator::Reading& reading, double now_s) {
  if (!has_reading(now_s)) {
    linked_since_s_ = now_s;
    enabled_.reset();
  }
  linked_ = true;
  read_s_ = now_s;
  permitted_ = reading.permitted;
  std::string trouble;
  for (std::size_t i = 0; i < setpoints_.size(); ++i) {
    setpoints_[i].present = finite_at(reading.values, i);
    if (!setpoints_[i].present) continue;
    if (std::string found = check_value(setpoints_[i], now_s); trouble.empty()) trouble = std::move(found);
    if (!trouble.empty()) setpoints_[i].expected = setpoints_[i].present;
  }
  if (!trouble.empty() && armed_) disarm("", trouble, now_s);
  follow_enable_bit(reading.enabled, now_s);
  settle(now_s);
}

void Guard::lose_link(const std::string& why, double now_s) {
  linked_ = false;
  link_fault_ = why;
  settle(now_s);
}

void Guard::block(const std::string& why, double now_s) {
  block_ = why;
  settle(now_s);
}

std::string Guard::plant_fault(double now_s) const {
  if (!linked_) return link_fault_.empty() ? "no connection" : "no connection: " + link_fault_;
  if (!has_reading(now_s)) return "no recent reading of the plant";
  for (const Setpoint& setpoint : setpoints_) {
    if (!setpoint.present) return setpoint.limits.name + " cannot be read";
    // Any move from there would break either the step or an absolute limit.
    if (!setpoint.limits.contain(*setpoint.present)) return setpoint.limits.name + " lies outside its limits";
  }
  return "";
}

std::string Guard::input_fault(double now_s) const {
  if (!block_.empty()) return block_;
  if (!holds_lease(now_s)) return "no lease to write";
  if (!unfit_.empty()) return unfit_;
  if (now_s - captured_s_ > rules_.max_age_s)
    return fmt::format("stale input: over {:g} s old", rules_.max_age_s);
  if (!fault_.empty()) return fault_;
  if (now_s - wished_s_ > rules_.max_quiet_s) return fmt::format("no wish for {:g} s", rules_.max_quiet_s);
  return "";
}

std::pair<ControlState, std::string> Guard::assess(double now_s) const {
  if (!armed_) return {ControlState::advising, why_disarmed_};
  if (has_reading(now_s) && !permitted_) return {ControlState::suspended, "the permissive is off"};
  std::string fault = plant_fault(now_s);
  if (fault.empty()) fault = input_fault(now_s);
  return {fault.empty() ? ControlState::armed : ControlState::holding, fault};
}

// No wish outlives a moment at which it could not be written.
void Guard::settle(double now_s) {
  auto [state, reason] = assess(now_s);
  if (state != state_) state_since_s_ = now_s;
  if (armed_ && (state != state_ || reason != reason_))
    events_.push_back({Kind::state, std::string(name_of(state)), reason});
  state_ = state;
  reason_ = std::move(reason);
  if (state_ != ControlState::armed) ++interruptions_;
  for (Setpoint& setpoint : setpoints_) {
    setpoint.moves.forget_before(now_s - setpoint.limits.cumulative_s);
    if (state_ == ControlState::armed) continue;
    drop(setpoint, reason_);
    setpoint.limit = {};
  }
}

void Guard::drop(Setpoint& setpoint, const std::string& why) {
  if (const auto wish = std::exchange(setpoint.waiting, std::nullopt))
    events_.push_back({Kind::unwritten, setpoint.limits.name, why, wish->value});
}

std::optional<Guard::Move> Guard::decide(std::size_t position, double now_s) {
  Setpoint& setpoint = setpoints_[position];
  const Wish wish = *setpoint.waiting;
  const double deadline_s = std::min(wish.captured_s + rules_.max_age_s, read_s_ + kMaxReadingAgeS);
  if (now_s > deadline_s) {
    drop(setpoint, "it came too late");
  } else if (wish.captured_s < linked_since_s_) {
    drop(setpoint, "it is older than the connection");
  } else if (setpoint.unconfirmed) {
    drop(setpoint, "the last write is not confirmed yet");
  } else {
    const Allowance allowed = allow(setpoint.limits, setpoint.moves, *setpoint.present, wish.value, now_s);
    setpoint.limit = allowed.limit;
    if (allowed.value) {
      setpoint.waiting.reset();
      return Move{position,      *setpoint.present, *allowed.value, wish.value,
                  allowed.limit, deadline_s,        interruptions_};
    }
    drop(setpoint, std::string(allowed.limit.empty() ? "it is there already" : allowed.limit));
  }
  return std::nullopt;
}

std::optional<Guard::Move> Guard::next_move(double now_s) {
  settle(now_s);
  for (std::size_t i = 0; i < setpoints_.size(); ++i)
    if (setpoints_[i].waiting)
      if (std::optional<Move> move = decide(i, now_s)) return move;
  return std::nullopt;
}

bool Guard::may_write(const Move& move, double now_s) {
  settle(now_s);
  if (interruptions_ == move.interruptions && now_s <= move.deadline_s) return true;
  events_.push_back({Kind::write_failed, setpoints_[move.setpoint].limits.name,
                     "not sent: " + (reason_.empty() ? "it came too late" : reason_), move.to});
  return false;
}

void Guard::wrote(const Move& move, Outcome outcome, const std::string& why, double now_s) {
  Setpoint& setpoint = setpoints_[move.setpoint];
  // Whatever the answer, the plant may have moved.
  setpoint.moves.add(now_s, std::abs(move.to - move.from));
  setpoint.unconfirmed = {move.to, now_s + rules_.confirm_s, outcome != Outcome::written};
  if (outcome == Outcome::written) return;
  events_.push_back({Kind::write_failed, setpoint.limits.name, why, move.to});
  if (outcome == Outcome::refused)
    disarm("", "write refused: " + setpoint.limits.name + ": " + why, now_s);
  else
    lose_link(why, now_s);
}

Guard::Status Guard::status(double now_s) {
  settle(now_s);
  const bool long_hold = state_ == ControlState::holding && now_s - state_since_s_ >= rules_.long_hold_s;
  Status status{state_, reason_, armed_ && !long_hold};
  if (tripped_) status.alarms["disarmed"] = "control only advises: " + why_disarmed_;
  if (long_hold) status.alarms["long_hold"] = "control is holding: " + reason_;
  if (!linked_ && !link_fault_.empty()) status.alarms["link"] = plant_fault(now_s);
  for (const Setpoint& setpoint : setpoints_) {
    const Limits& limits = setpoint.limits;
    status.advised.push_back(now_s - captured_s_ <= rules_.max_age_s ? setpoint.advised : std::nullopt);
    status.applied.push_back(has_reading(now_s) ? setpoint.present : std::nullopt);
    if (!setpoint.limit.empty())
      status.reason +=
          fmt::format("{}{}: {}", status.reason.empty() ? "" : "; ", limits.name, setpoint.limit);
    if (limits.cumulative - setpoint.moves.total() < std::max(limits.grid.spacing, limits.cumulative / 1000))
      status.alarms["cumulative"] = limits.name + " has used up its cumulative limit";
  }
  return status;
}

}  // namespace oreflow::core
