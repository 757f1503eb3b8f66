#include "tables.hpp"

#include <algorithm>
#include <cmath>

namespace oreflow::learners {

void require_at_most(std::size_t count, std::size_t limit, std::string_view things, std::string_view method,
                     std::string_view advice) {
  if (count > limit)
    throw std::runtime_error(std::string(method) + " takes at most " + std::to_string(limit) + " " +
                             std::string(things) + ", not " + std::to_string(count) + ": " +
                             std::string(advice));
}

void require_room_for_covariance(const TrainingSet& set, std::string_view method) {
  require_at_most(set.shape.features, kMostCovarianceFeatures, "features", method,
                  "put select.mrmr before it");
}

void throw_damaged(const std::string& name) {
  throw std::runtime_error("the model's '" + name + "' is damaged");
}

View<const double> stored_view(const FittedState& state, const std::string& name, std::size_t columns,
                               std::size_t rows) {
  const std::vector<double>& values =
      state.numbers(name, rows == FittedState::kAnySize ? rows : rows * columns);
  if (values.empty() || columns == 0 || values.size() % columns != 0) throw_damaged(name);
  return {values.data(), values.size() / columns, columns};
}

Matrix stored_matrix(const FittedState& state, const std::string& name, std::size_t columns,
                     std::size_t rows) {
  return Matrix(stored_view(state, name, columns, rows));
}

std::vector<std::size_t> stored_indices(const FittedState& state, const std::string& name, std::size_t end,
                                        std::size_t size) {
  std::vector<std::size_t> indices;
  indices.reserve(state.numbers(name, size).size());
  for (const double value : state.numbers(name)) {
    if (!(value >= 0 && value < static_cast<double>(end)) || value != std::floor(value)) throw_damaged(name);
    indices.push_back(static_cast<std::size_t>(value));
  }
  return indices;
}

Matrix gather(const TrainingSet& set, std::span<const std::size_t> rows) {
  Matrix gathered(rows.size(), set.shape.features);
  for (std::size_t i = 0; i < rows.size(); ++i) std::ranges::copy(set.row(rows[i]), gathered.row(i).begin());
  return gathered;
}

}  // namespace oreflow::learners
