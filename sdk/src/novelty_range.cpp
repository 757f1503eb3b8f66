#include <algorithm>
#include <cmath>

#include "novelty_gauges.hpp"

namespace oreflow::novelty {
namespace {

// For data whose held-out rows never leave the range.
constexpr double kLeastLimit = 0.3;

RangeGauge empty_range(std::size_t features) {
  return {std::vector<double>(features, INFINITY), std::vector<double>(features, -INFINITY)};
}

// std::min and std::max keep their first argument against a NaN.
void widen(RangeGauge& range, std::span<const double> lows, std::span<const double> highs) {
  for (std::size_t i = 0; i < lows.size(); ++i) {
    range.lows[i] = std::min(range.lows[i], lows[i]);
    range.highs[i] = std::max(range.highs[i], highs[i]);
  }
}

double outside(const RangeGauge& range, std::span<const double> values, std::size_t i) {
  return std::max(range.lows[i] - values[i], values[i] - range.highs[i]) * range.gains[i];
}

}  // namespace

RangeGauge RangeGauge::fit(const Dataset& data, std::span<const std::size_t> rows) {
  const std::size_t features = data.features.size();
  std::vector<RangeGauge> groups(kGroups, empty_range(features));
  for (const std::size_t row : rows) widen(groups[group_of(data, row)], data.row(row), data.row(row));
  const auto without = [&](std::size_t held_out) {
    RangeGauge rest = empty_range(features);
    for (std::size_t group = 0; group < kGroups; ++group)
      if (group != held_out) widen(rest, groups[group].lows, groups[group].highs);
    rest.set_gains();
    return rest;
  };
  RangeGauge whole = without(kGroups);

  std::vector<RangeGauge> rests;
  for (std::size_t group = 0; group < kGroups; ++group) {
    RangeGauge& rest = rests.emplace_back(without(group));
    // A feature that hardly varies outside the group would make its rows look endlessly far.
    for (std::size_t i = 0; i < features; ++i) rest.gains[i] = std::min(rest.gains[i], 2 * whole.gains[i]);
  }
  std::vector<double> scores(rows.size());
  std::ranges::transform(rows, scores.begin(),
                         [&](std::size_t row) { return rests[group_of(data, row)].excess(data.row(row)); });
  whole.limit = std::max(kLeastLimit, kMargin * quantile(scores, 0.99)) * few_rows_factor(rows.size());
  return whole;
}

void RangeGauge::set_gains() {
  for (std::size_t i = 0; i < lows.size(); ++i) {
    if (lows[i] > highs[i]) lows[i] = highs[i] = 0;  // always empty
    gains.push_back(highs[i] > lows[i] ? 1 / (highs[i] - lows[i]) : 0);
  }
}

double RangeGauge::excess(std::span<const double> values) const {
  // Two at a time, since each maximum waits for the one before.
  double even = 0;
  double odd = 0;
  for (std::size_t i = 1; i < values.size(); i += 2) {
    even = std::max(even, outside(*this, values, i - 1));
    odd = std::max(odd, outside(*this, values, i));
  }
  return std::max(std::max(even, odd), outside(*this, values, values.size() - 1));
}

Novelty::Finding RangeGauge::finding(std::span<const double> values) const {
  const double most = excess(values);
  std::size_t i = 0;
  while (i + 1 < values.size() && outside(*this, values, i) != most) ++i;
  return {i, values[i] > highs[i]};
}

}  // namespace oreflow::novelty
