#pragma once

#include <algorithm>
#include <cmath>
#include <span>
#include <string>
#include <vector>

namespace oreflow {

struct Moments {
  std::vector<double> means;
  std::vector<double> deviations;
};

// Of each column of a table, over those of `rows` where it is not empty.
Moments moments_of(std::span<const double> table, std::span<const std::string> names,
                   std::span<const std::size_t> rows);
// 1 / deviation, or 0 for a constant.
std::vector<double> gains_of(std::vector<double> deviations);

// An empty value becomes the mean. The bound keeps a wild one from overflowing in the algorithm.
inline double standardised(double value, double mean, double gain) {
  constexpr double kFarthest = 1e6;
  const double result = (value - mean) * gain;
  return std::isnan(result) ? 0 : std::clamp(result, -kFarthest, kFarthest);
}

}  // namespace oreflow
