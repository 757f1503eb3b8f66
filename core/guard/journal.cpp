#include "guard/journal.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <oreflow/waiting.hpp>

namespace oreflow::core {
namespace {

using Kind = Guard::Event::Kind;
using nlohmann::json;

constexpr std::array kEventNames{"armed", "disarmed", "state", "unwritten", "confirmed", "write_failed"};
constexpr std::size_t kMaxTextBytes = 1000;

std::string sentence(const Guard::Event& event) {
  const double value = event.value.value_or(0);
  switch (event.kind) {
    case Kind::armed:
      return "armed by " + event.subject;
    case Kind::disarmed:
      return "advising: " + event.reason;
    case Kind::state:
      return event.reason.empty() ? event.subject : event.subject + ": " + event.reason;
    case Kind::unwritten:
      return fmt::format("{} not set to {:g}: {}", event.subject, value, event.reason);
    case Kind::confirmed:
      return fmt::format("{} reads back as {:g}", event.subject, value);
    case Kind::write_failed:
      return fmt::format("setting {} to {:g} failed: {}", event.subject, value, event.reason);
  }
  return "";
}

const char* subject_key(Kind kind) {
  if (kind == Kind::armed || kind == Kind::disarmed) return "who";
  return kind == Kind::state ? "state" : "setpoint";
}

}  // namespace

Journal::Journal(AuditLog log, std::string node, bool simulated)
    : log_(std::move(log)), node_(std::move(node)), simulated_(simulated) {}

void Journal::note(const std::string& event, json fields) {
  fields["node"] = node_;
  if (simulated_) fields["simulated"] = true;
  if (waiting_.size() < kMaxWaiting)
    waiting_.emplace_back(event, std::move(fields));
  else
    ++lost_;
}

void Journal::note(const Guard::Event& event, json fields) {
  std::string text = sentence(event).substr(0, kMaxTextBytes);
  if (const auto count = fields.value<std::uint64_t>("count", 1); count > 1)
    text += fmt::format(" (the last of {})", count);
  fields["text"] = text;
  if (!event.subject.empty()) fields[subject_key(event.kind)] = event.subject.substr(0, kMaxTextBytes);
  if (!event.reason.empty()) fields["reason"] = event.reason.substr(0, kMaxTextBytes);
  if (event.value) fields["value"] = *event.value;
  note(kEventNames.at(static_cast<std::size_t>(event.kind)), std::move(fields));
}

void Journal::add(const Guard::Event& event) {
  const std::scoped_lock lock(mutex_);
  if (event.kind != Kind::unwritten && event.kind != Kind::state) return note(event, json::object());
  const auto key_of = [](const Guard::Event& one) {
    return fmt::format("{} {} {}", static_cast<int>(one.kind), one.subject, one.reason);
  };
  Guard::Event counted = event;
  if (tallies_.size() >= kMaxTallies && !tallies_.contains(key_of(event))) counted.reason = "various reasons";
  const auto added = tallies_.try_emplace(key_of(counted), Tally{counted});
  if (added.second) return note(counted, {{"count", 1}});
  Tally& tally = added.first->second;
  tally.latest = std::move(counted);
  tally.to_s = wall_time_s();
  if (tally.count++ == 0) tally.from_s = tally.to_s;
  tally.lowest = std::min(tally.lowest, event.value.value_or(HUGE_VAL));
  tally.highest = std::max(tally.highest, event.value.value_or(-HUGE_VAL));
}

void Journal::add(const std::string& setpoint, const Guard::Move& move) {
  const std::string reason(move.limit.empty() ? "as wished" : move.limit);
  const std::scoped_lock lock(mutex_);
  note("write",
       {{"setpoint", setpoint},
        {"from", move.from},
        {"value", move.to},
        {"wish", move.wish},
        {"reason", reason},
        {"text", fmt::format("setting {} from {:g} to {:g}: {}", setpoint, move.from, move.to, reason)}});
}

// A reason that goes on stays counted; one that has ceased is entered at once when it comes again.
void Journal::summarise() {
  std::erase_if(tallies_, [](const auto& entry) { return entry.second.count == 0; });
  for (auto& entry : tallies_) {
    Tally& tally = entry.second;
    json fields{{"count", tally.count}, {"from_s", tally.from_s}, {"to_s", tally.to_s}};
    if (tally.latest.value) fields.update({{"lowest", tally.lowest}, {"highest", tally.highest}});
    note(tally.latest, std::move(fields));
    tally = {tally.latest};
  }
}

void Journal::flush(double now_s, bool is_last) {
  const std::scoped_lock writing(writing_);
  std::unique_lock lock(mutex_);
  if (!summarised_s_) summarised_s_ = now_s;
  if (is_last || std::abs(now_s - *summarised_s_) >= kSummaryEveryS) {
    summarised_s_ = now_s;
    summarise();
  }
  while (!waiting_.empty()) {
    const auto entry = waiting_.front();
    lock.unlock();
    log_.write(entry.first, entry.second);
    lock.lock();
    waiting_.pop_front();
    if (const std::uint64_t lost = std::exchange(lost_, 0); lost > 0)
      note("lost", {{"count", lost}, {"text", fmt::format("{} entries could not be written", lost)}});
  }
}

std::vector<Journal::PastMove> Journal::moves_since(double time_s) const {
  std::vector<PastMove> moves;
  for (json& entry : log_.newest({.from_s = time_s, .limit = SIZE_MAX, .event = "write"})) {
    if (entry["node"] != node_ || entry.contains("simulated") || !entry["setpoint"].is_string() ||
        !entry["from"].is_number() || !entry["value"].is_number())
      continue;
    moves.push_back({entry["setpoint"], entry["time_s"],
                     std::abs(entry["value"].get<double>() - entry["from"].get<double>())});
  }
  std::ranges::reverse(moves);
  return moves;
}

}  // namespace oreflow::core
