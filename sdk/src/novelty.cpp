#include <algorithm>
#include <cmath>
#include <oreflow/novelty.hpp>

namespace oreflow {
namespace {

constexpr std::size_t kGroups = 5;
// A limit leaves 1% of the held-out rows outside, and is then widened for drift that training never saw.
constexpr double kQuantile = 0.99;
constexpr double kMargin = 1.25;
// Few rows say little about their tails: this many double the limits.
constexpr double kFewRows = 20;
// One feature adds no more than this to the total, which is thus about many features.
constexpr double kMostPerFeature = 0.25;
// Floors, for data whose held-out rows never leave the range.
constexpr double kLeastLargest = 0.3;
constexpr double kLeastTotal = 2 * kMostPerFeature;
constexpr double kLeastMean = 0.02;

struct Ranges {
  explicit Ranges(std::size_t features) : lows(features, INFINITY), highs(features, -INFINITY) {}

  // std::min and std::max keep their first argument against a NaN.
  void widen(std::span<const double> down, std::span<const double> up) {
    for (std::size_t i = 0; i < lows.size(); ++i) {
      lows[i] = std::min(lows[i], down[i]);
      highs[i] = std::max(highs[i], up[i]);
    }
  }

  std::vector<double> lows;
  std::vector<double> highs;
};

double limit_of(std::vector<double>& scores, double least) {
  if (scores.empty()) return least;
  const auto at = scores.begin() + static_cast<long>(kQuantile * static_cast<double>(scores.size()));
  std::nth_element(scores.begin(), at, scores.end());
  return std::max(least, kMargin * *at) * (1 + kFewRows / static_cast<double>(scores.size()));
}

}  // namespace

Novelty::Novelty(const Dataset& data, std::span<const std::size_t> rows) {
  const std::size_t features = data.features.size();
  const auto group_of = [&](std::size_t row) { return data.parts.empty() ? 0 : data.parts[row] % kGroups; };
  std::vector<Ranges> groups(kGroups, Ranges(features));
  for (const std::size_t row : rows) groups[group_of(row)].widen(data.row(row), data.row(row));
  const auto without = [&](std::size_t held_out) {
    Ranges ranges(features);
    for (std::size_t group = 0; group < kGroups; ++group)
      if (group != held_out) ranges.widen(groups[group].lows, groups[group].highs);
    Novelty rest;
    rest.lows_ = std::move(ranges.lows);
    rest.highs_ = std::move(ranges.highs);
    rest.set_gains();
    return rest;
  };
  *this = without(kGroups);

  std::vector<Novelty> rests;
  for (std::size_t group = 0; group < kGroups; ++group) {
    Novelty& rest = rests.emplace_back(without(group));
    // A feature that hardly varies outside the group would make its rows look endlessly far.
    for (std::size_t i = 0; i < features; ++i) rest.gains_[i] = std::min(rest.gains_[i], 4 * gains_[i]);
  }
  std::vector<double> largest;
  std::vector<double> totals;
  for (const std::size_t row : rows) {
    const Excess found = rests[group_of(row)].excess(data.row(row));
    largest.push_back(found.largest);
    totals.push_back(found.total);
  }
  limit_.largest = limit_of(largest, kLeastLargest);
  limit_.total = limit_of(totals, std::max(kLeastTotal, kLeastMean * static_cast<double>(features)));
}

Novelty::Novelty(const FittedState& state, std::size_t features)
    : lows_(state.numbers("input.low", features)),
      highs_(state.numbers("input.high", features)),
      limit_{state.number("input.largest_excess"), state.number("input.total_excess")} {
  set_gains();
}

void Novelty::save(FittedState& state) const {
  state.number_entries["input.low"] = lows_;
  state.number_entries["input.high"] = highs_;
  state.number_entries["input.largest_excess"] = {limit_.largest};
  state.number_entries["input.total_excess"] = {limit_.total};
}

std::optional<Novelty::Finding> Novelty::check(std::span<const double> values) const {
  const Excess found = excess(values);
  if (found.largest <= limit_.largest && found.total <= limit_.total) return std::nullopt;
  return Finding{found.feature, values[found.feature] > highs_[found.feature]};
}

void Novelty::set_gains() {
  for (std::size_t i = 0; i < lows_.size(); ++i) {
    if (lows_[i] > highs_[i]) lows_[i] = highs_[i] = 0;  // always empty
    gains_.push_back(highs_[i] > lows_[i] ? 1 / (highs_[i] - lows_[i]) : 0);
  }
}

Novelty::Excess Novelty::excess(std::span<const double> values) const {
  Excess found;
  for (std::size_t i = 0; i < values.size(); ++i) {
    const double outside = std::max(lows_[i] - values[i], values[i] - highs_[i]) * gains_[i];
    if (!(outside > 0)) continue;
    found.total += std::min(outside, kMostPerFeature);
    if (outside > found.largest) {
      found.largest = outside;
      found.feature = i;
    }
  }
  return found;
}

}  // namespace oreflow
