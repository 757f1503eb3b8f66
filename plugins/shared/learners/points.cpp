#include "points.hpp"

#include <algorithm>

#include "algebra.hpp"
#include "kernels.hpp"

namespace oreflow::learners {

Points::Points(View<const double> rows) : coordinates_(rows.transposed()) {
  for (double& value : coordinates_.values) value *= -2;
  for (std::size_t i = 0; i < rows.rows; ++i) squares_.push_back(squared_length({&rows(i, 0), rows.columns}));
}

Matrix Points::squared_distances(View<const double> from, std::size_t count) const {
  Matrix distances(from.rows, std::min(count, size()));
  for (std::size_t i = 0; i < from.rows; ++i) {
    const double square = squared_length({&from(i, 0), from.columns});
    for (std::size_t j = 0; j < distances.columns; ++j) distances(i, j) = square + squares_[j];
  }
  add_product(from, coordinates_.view().block(0, 0, from.columns, distances.columns), distances.view());
  return distances;
}

Matrix Points::kernel(View<const double> from, double gamma, std::size_t count) const {
  Matrix values = squared_distances(from, count);
  for (double& value : values.values) value = -gamma * std::max(value, 0.0);
  exponentiate(values.values);
  return values;
}

}  // namespace oreflow::learners
