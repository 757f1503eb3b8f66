#include "web/status_board.hpp"

#include <oreflow/waiting.hpp>

namespace oreflow::web {
namespace {

using nlohmann::json;

constexpr double kFreshS = 0.8;
constexpr std::chrono::milliseconds kPatience(400);
constexpr double kUnreachableAfterS = 5;
constexpr double kLeastStaleS = 5;
constexpr double kStaleIntervals = 4;
constexpr double kMostStaleS = 120;      // past the time when a slow camera's frame was due
constexpr double kLongestWindowS = 900;  // between the rows of a line that averages its samples

}  // namespace

const json& field(const json& object, const char* key) {
  static const json kNull;
  const auto found = object.find(key);
  return found == object.end() ? kNull : *found;
}

StatusBoard::Entry StatusBoard::entry_of(core::LineSpec spec, std::shared_ptr<const json> status,
                                         double since_s) {
  Entry entry{std::move(spec), std::move(status)};
  entry.state = entry.status->value("state", "starting");
  const json& age_s = field(*entry.status, "age_s");
  const json& rate_hz = field(*entry.status, "rate_hz");
  if (age_s.is_number()) entry.age_s = age_s.get<double>() + since_s;
  const double interval_s = rate_hz.is_number() && rate_hz > 0 ? 1 / rate_hz.get<double>() : 0;
  // The rate of a line that has gone quiet falls until its interval is the age itself.
  const double patience_s = samples_flow(entry.spec.name, entry.status->value("samples", std::uint64_t{0}))
                                ? kLongestWindowS
                                : std::clamp(kStaleIntervals * interval_s, kLeastStaleS, kMostStaleS);
  entry.stale =
      entry.state != "running" || !entry.age_s || *entry.age_s > std::max(patience_s, 0.95 * interval_s);
  return entry;
}

bool StatusBoard::samples_flow(const std::string& line, std::uint64_t samples) {
  const std::scoped_lock lock(pulses_mutex_);
  Pulse& pulse = pulses_[line];
  const double now_s = steady_time_s();
  if (samples > pulse.samples) pulse.grew_s = pulse.looked_s;  // at some time since then
  pulse.samples = samples;
  pulse.looked_s = now_s;
  return now_s - pulse.grew_s < kLeastStaleS;
}

std::shared_ptr<const StatusBoard::Entries> StatusBoard::latest() {
  const std::scoped_lock lock(mutex_);
  const double now_s = steady_time_s();
  if (entries_ && now_s < fresh_until_s_) return entries_;

  std::vector<core::LineSpec> specs = desk_.lines();
  for (const core::LineSpec& spec : specs) {
    Asked& asked = asked_[spec.name];
    if (asked.answer.valid()) continue;
    asked.asked_s = now_s;
    asked.answer = std::async(std::launch::async, [this, name = spec.name] {
      return desk_.ask(name, {{"ask", "status"}, {"brief", brief_}});
    });
  }
  const auto asked_at = std::chrono::steady_clock::now();
  auto entries = std::make_shared<Entries>();
  for (core::LineSpec& spec : specs) {
    Asked& asked = asked_[spec.name];
    if (asked.answer.wait_until(asked.asked_s == now_s ? asked_at + kPatience : asked_at) ==
        std::future_status::ready) {
      try {
        asked.status = std::make_shared<const json>(asked.answer.get());
        asked.status_s = asked.asked_s;
        asked.failed = false;
      } catch (const std::exception&) {
        asked.failed = true;
      }
    }
    Entry& entry = entries->emplace_back(entry_of(std::move(spec), asked.status, now_s - asked.status_s));
    if (asked.failed || (asked.answer.valid() && now_s - asked.asked_s > kUnreachableAfterS)) {
      entry.state = "unreachable";
      entry.stale = true;
    }
  }
  fresh_until_s_ = steady_time_s() + kFreshS;
  return entries_ = entries;
}

}  // namespace oreflow::web
