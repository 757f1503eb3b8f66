// Training rows and stored numbers as matrices, with the checks on their sizes.
#pragma once

#include <oreflow/estimator.hpp>

#include "matrix.hpp"

namespace oreflow::learners {

inline constexpr std::size_t kMostCovarianceFeatures = 5000;
inline constexpr std::size_t kMostStoredValues = 100'000'000;

// Throws "METHOD takes at most LIMIT THINGS, not COUNT: ADVICE".
void require_at_most(std::size_t count, std::size_t limit, std::string_view things, std::string_view method,
                     std::string_view advice);
void require_room_for_covariance(const TrainingSet& set, std::string_view method);

[[noreturn]] void throw_damaged(const std::string& name);
// Of at least one row. A view lasts as long as the state.
View<const double> stored_view(const FittedState& state, const std::string& name, std::size_t columns,
                               std::size_t rows = FittedState::kAnySize);
Matrix stored_matrix(const FittedState& state, const std::string& name, std::size_t columns,
                     std::size_t rows = FittedState::kAnySize);
// Whole numbers from 0, each below `end`.
std::vector<std::size_t> stored_indices(const FittedState& state, const std::string& name, std::size_t end,
                                        std::size_t size = FittedState::kAnySize);

inline View<const double> values_of(const TrainingSet& set) {
  return {set.values.data(), set.rows, set.shape.features};
}
Matrix gather(const TrainingSet& set, std::span<const std::size_t> rows);

}  // namespace oreflow::learners
