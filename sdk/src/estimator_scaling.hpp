#pragma once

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
// `result` may be the values themselves.
void standardise(std::span<const double> values, const double* means, const double* gains, double* result);

}  // namespace oreflow
