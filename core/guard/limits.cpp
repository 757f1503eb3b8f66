#include "guard/limits.hpp"

#include <algorithm>

namespace oreflow::core {
namespace {

constexpr double kLargest = 1e12;
constexpr double kLongestS = 7 * 86'400;

// What arithmetic in doubles may be out by: 3 × 0.1 is above 0.3.
double rounding(const Limits& limits) { return 1e-14 * std::max(std::abs(limits.min), std::abs(limits.max)); }

// The grid's nearest point, or the next one where that lies outside.
std::optional<double> on_grid(const Limits& limits, double value, double low, double high) {
  const Actuator::Grid& grid = limits.grid;
  if (grid.spacing == 0) return value;
  const double slack = rounding(limits) + 1e-14 * std::abs(grid.origin);
  const double nearest = std::round((value - grid.origin) / grid.spacing);
  for (const double count : {nearest, nearest - 1, nearest + 1}) {
    const double point = grid.origin + count * grid.spacing;
    if (point >= low - slack && point <= high + slack) return std::clamp(point, limits.min, limits.max);
  }
  return std::nullopt;
}

}  // namespace

const std::vector<std::string> kLimitKeys{"min",          "max",      "step",    "rate_per_s", "cumulative",
                                          "cumulative_s", "deadband", "dwell_s", "tolerance"};

bool Limits::agree(double one, double other) const {
  return std::abs(one - other) <= std::max(tolerance, grid.spacing / 2) + rounding(*this);
}

bool Limits::contain(double value) const { return agree(value, std::clamp(value, min, max)); }

Limits read_limits(const Setting& name, const Setting& entry) {
  const auto number = [&](const std::string& key, std::optional<double> fallback, Range range) {
    const Setting* given = entry.find(key);
    if (given == nullptr || given->kind == Setting::Kind::null) {
      if (fallback) return *fallback;
      throw SettingError(name.where,
                         "'" + name.text + "' needs a '" + key + "': absolute limits are mandatory");
    }
    double value = 0;
    read(*given, value);
    if (value >= range.min && value <= range.max) return value;
    throw SettingError(given->where, key + ": " + given->text + " is out of range (use " +
                                         detail::number_text(range.min) + " to " +
                                         detail::number_text(range.max) + ")");
  };
  constexpr double kSmallest = 1e-12;
  Limits limits{.name = name.text,
                .min = number("min", {}, {-kLargest, kLargest}),
                .max = number("max", {}, {-kLargest, kLargest})};
  const double range = limits.max - limits.min;
  if (range <= 0) throw SettingError(entry.find("max")->where, "max must be above min");
  limits.step = number("step", range / 20, {kSmallest, kLargest});
  limits.dwell_s = number("dwell_s", 10, {0, kLongestS});
  limits.rate_per_s =
      number("rate_per_s", limits.step / (limits.dwell_s > 0 ? limits.dwell_s : 1), {kSmallest, kLargest});
  limits.cumulative = number("cumulative", 2 * range, {kSmallest, kLargest});
  limits.cumulative_s = number("cumulative_s", 3600, {1, kLongestS});
  limits.deadband = number("deadband", 0, {0, range});
  // With more, a write that the plant ignored would pass for one that it took.
  limits.tolerance = number("tolerance", 0, {0, std::min(limits.step, range) / 2});
  return limits;
}

void Moves::add(double time_s, double size) {
  recent_.push_back({time_s, sum_});
  sum_ += size;
  last_s_ = time_s;
}

void Moves::forget_before(double time_s) {
  while (!recent_.empty() && recent_.front().time_s < time_s) recent_.pop_front();
  if (recent_.empty()) sum_ = 0;
}

Allowance allow(const Limits& limits, const Moves& moves, double present, double wish, double now_s) {
  const double goal = std::clamp(wish, limits.min, limits.max);
  std::string_view limit = goal == wish ? "" : "absolute limit";
  const double distance = std::abs(goal - present);
  const double least = std::max(limits.grid.spacing / 2, rounding(limits));
  if (distance <= least) return {{}, limit};
  if (distance <= limits.deadband) return {{}, "deadband"};
  const double since_s = now_s - moves.last_s();
  if (since_s < limits.dwell_s) return {{}, "dwell time"};

  double reach = limits.step;
  std::string_view tightest = "step limit";
  const auto narrow = [&](double to, std::string_view name) {
    if (to >= reach) return;
    reach = std::max(to, 0.0);
    tightest = name;
  };
  narrow(limits.rate_per_s * since_s, "rate limit");
  narrow(limits.cumulative - moves.total(), kCumulativeLimit);
  if (distance > reach + rounding(limits)) limit = tightest;

  const double low = std::max(limits.min, present - reach);
  const double high = std::min(limits.max, present + reach);
  if (low > high) return {{}, tightest};
  const std::optional<double> value = on_grid(limits, std::clamp(goal, low, high), low, high);
  if (!value || std::abs(*value - present) <= least || (*value > present) != (goal > present))
    return {{}, limit};
  return {value, limit};
}

}  // namespace oreflow::core
