#pragma once

#include <oreflow/estimator.hpp>

namespace oreflow::learners {

// Each prediction measures every training row.
inline constexpr std::size_t kManyNeighbourRows = 50'000;

// The vote, or the mean, of the `k` nearest training rows; of all, where there are fewer.
FittedState fit_neighbours(const TrainingSet& set, int k);
Predictor neighbours_predictor(const FittedState& state, Shape shape);

struct NeighbourCount : Param<int> {
  explicit NeighbourCount(Node* node) : Param(node, "k", 5, {1, 10'000}, "how many neighbours count") {}
};

}  // namespace oreflow::learners
