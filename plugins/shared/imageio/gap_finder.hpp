#pragma once

#include <algorithm>
#include <cmath>
#include <oreflow/sample.hpp>
#include <utility>

namespace oreflow::imageio {

// Finds where time runs backwards or leaves a gap.
class GapFinder {
 public:
  bool breaks_at(const Stamp& stamp, std::optional<double> max_gap_s) {
    if (stamp.starts_clip) *this = {};
    if (!stamp.time_s) return false;
    const std::optional<double> before_s = std::exchange(time_s_, stamp.time_s);
    if (!before_s) return false;
    const double interval_s = *stamp.time_s - *before_s;
    if (interval_s <= 0) return interval_s < 0;
    const double usual_s = std::exchange(interval_s_, interval_s);
    return interval_s > max_gap_s.value_or(std::max(kShortestGapS, kIntervalsInGap * usual_s));
  }

 private:
  static constexpr double kShortestGapS = 5;
  static constexpr double kIntervalsInGap = 5;

  std::optional<double> time_s_;
  double interval_s_ = INFINITY;
};

}  // namespace oreflow::imageio
