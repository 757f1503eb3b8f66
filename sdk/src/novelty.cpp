#include <algorithm>
#include <cmath>

#include "novelty_gauges.hpp"

namespace oreflow {

double novelty::quantile(std::vector<double>& scores, double share) {
  const auto at = scores.begin() + static_cast<long>(share * static_cast<double>(scores.size()));
  std::nth_element(scores.begin(), at, scores.end());
  return *at;
}

struct Novelty::Gauges {
  novelty::RangeGauge range;
  novelty::DistanceGauge distance;
};

Novelty::Novelty(const Dataset& data, std::span<const std::size_t> rows)
    : gauges_(std::make_shared<Gauges>(
          Gauges{novelty::RangeGauge::fit(data, rows), novelty::DistanceGauge::fit(data, rows)})) {}

Novelty::Novelty(const FittedState& state, std::size_t features) {
  Gauges gauges{{state.numbers("input.low", features), state.numbers("input.high", features),
                 state.number("input.most_excess")},
                {state.numbers("input.centre", features), state.numbers("input.gain", features),
                 state.numbers("input.factor", features * novelty::DistanceGauge::row_step(features)),
                 state.number("input.most_distance")}};
  gauges.range.set_gains();
  gauges.distance.set_whitener();
  gauges_ = std::make_shared<Gauges>(std::move(gauges));
}

void Novelty::save(FittedState& state) const {
  state.number_entries["input.low"] = gauges_->range.lows;
  state.number_entries["input.high"] = gauges_->range.highs;
  state.number_entries["input.most_excess"] = {gauges_->range.limit};
  state.number_entries["input.centre"] = gauges_->distance.centre;
  state.number_entries["input.gain"] = gauges_->distance.gains;
  state.number_entries["input.factor"] = gauges_->distance.factor;
  state.number_entries["input.most_distance"] = {gauges_->distance.limit};
}

std::optional<Novelty::Finding> Novelty::check(std::span<const double> values) const {
  const auto& [range, distance] = *gauges_;
  if (range.excess(values) > range.limit) return range.finding(values);
  if (distance.distance(values) <= distance.limit ||
      std::ranges::any_of(values, [](double value) { return std::isnan(value); }))
    return std::nullopt;
  return distance.finding(values);
}

}  // namespace oreflow
