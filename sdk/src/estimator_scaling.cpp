#include "estimator_scaling.hpp"

#include <stdexcept>

namespace oreflow {

Moments moments_of(std::span<const double> table, std::span<const std::string> names,
                   std::span<const std::size_t> rows) {
  const std::size_t width = names.size();
  const auto each_value = [&](const auto& visit) {
    for (const std::size_t row : rows)
      for (std::size_t i = 0; i < width; ++i)
        if (const double value = table[row * width + i]; !std::isnan(value)) visit(i, value);
  };
  // Summed from the first value on, a constant column has a deviation of exactly 0.
  std::vector<double> means(width);
  std::vector<double> counts(width);
  std::vector<double> sums(width);
  each_value([&](std::size_t i, double value) {
    if (counts[i]++ == 0) means[i] = value;
    sums[i] += value - means[i];
  });
  for (std::size_t i = 0; i < width; ++i) means[i] += sums[i] / std::max(counts[i], 1.0);
  std::vector<double> deviations(width);
  each_value([&](std::size_t i, double value) { deviations[i] += (value - means[i]) * (value - means[i]); });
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

}  // namespace oreflow
