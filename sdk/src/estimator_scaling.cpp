#include "estimator_scaling.hpp"

#include <algorithm>
#include <cmath>
#include <stdexcept>

namespace oreflow {
namespace {

void add_offsets(const double* __restrict values, const double* __restrict from, double* __restrict sums,
                 double* __restrict counts, std::size_t width) {
  for (std::size_t i = 0; i < width; ++i) {
    const double offset = values[i] - from[i];
    sums[i] += std::isnan(offset) ? 0 : offset;
    counts[i] += std::isnan(offset) ? 0 : 1.0;
  }
}

void add_squares(const double* __restrict values, const double* __restrict from, double* __restrict sums,
                 std::size_t width) {
  for (std::size_t i = 0; i < width; ++i) {
    const double square = (values[i] - from[i]) * (values[i] - from[i]);
    sums[i] += std::isnan(square) ? 0 : square;
  }
}

}  // namespace

Moments moments_of(std::span<const double> table, std::span<const std::string> names,
                   std::span<const std::size_t> rows) {
  const std::size_t width = names.size();
  // Summed from the first value on, a constant column has a deviation of exactly 0.
  std::vector<double> means(width);
  for (std::size_t i = 0; i < width; ++i) {
    const auto first =
        std::ranges::find_if(rows, [&](std::size_t row) { return !std::isnan(table[row * width + i]); });
    if (first != rows.end()) means[i] = table[*first * width + i];
  }
  std::vector<double> counts(width);
  std::vector<double> sums(width);
  for (const std::size_t row : rows)
    add_offsets(&table[row * width], means.data(), sums.data(), counts.data(), width);
  for (std::size_t i = 0; i < width; ++i) means[i] += sums[i] / std::max(counts[i], 1.0);
  std::vector<double> deviations(width);
  for (const std::size_t row : rows) add_squares(&table[row * width], means.data(), deviations.data(), width);
  for (std::size_t i = 0; i < width; ++i) {
    deviations[i] = std::sqrt(deviations[i] / std::max(counts[i], 1.0));
    if (!std::isfinite(deviations[i]))
      throw std::runtime_error("the column '" + names[i] + "' holds numbers too large to learn from");
  }
  return {std::move(means), std::move(deviations)};
}

std::vector<double> gains_of(std::vector<double> deviations) {
  for (double& value : deviations) value = value > 0 ? 1 / value : 0;
  return deviations;
}

void standardise(std::span<const double> values, const double* means, const double* gains, double* result) {
  constexpr double kFarthest = 1e6;
  for (std::size_t i = 0; i < values.size(); ++i) {
    const double offset = (values[i] - means[i]) * gains[i];
    result[i] = std::min(std::max(std::isnan(offset) ? 0 : offset, -kFarthest), kFarthest);
  }
}

}  // namespace oreflow
