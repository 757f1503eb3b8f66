// Random forests (Breiman, 2001) and extremely randomised trees (Geurts, Ernst and Wehenkel, 2006).
#pragma once

#include <oreflow/estimator.hpp>

#include "random.hpp"

namespace oreflow::learners {

// A random forest draws rows with replacement and seeks the best cut of a feature.
// Extra trees take each row once and cut at random.
enum class ForestKind : std::uint8_t { random_forest, extra_trees };

struct ForestOptions {
  ForestKind kind = ForestKind::random_forest;
  int trees = 100;
  std::optional<int> tries;  // features a split; by default their square root for classes, all for numbers
  int leaf_rows = 1;
  int tree_rows = 20'000;
  int seed = 0;
};

// Each feature is first cut into at most 256 bins by rank, and splits fall between bins.
FittedState fit_forest(const TrainingSet& set, const ForestOptions& options);
Predictor forest_predictor(const FittedState& state, Shape shape);

// The parameters that these nodes share.
struct ForestParams {
  Node* node;
  Param<int> trees{node, "trees", ForestOptions().trees, {1, 5000}, "number of trees"};
  Param<std::optional<int>> tries{
      node,
      "tries",
      std::nullopt,
      {1, 1e9},
      "features tried for a split; by default the square root of their number for classes, else all"};
  Param<int> leaf_rows{node, "leaf_rows", ForestOptions().leaf_rows, {1, 1e9}, "fewest rows in a leaf"};
  Param<int> tree_rows{node,
                       "tree_rows",
                       ForestOptions().tree_rows,
                       {1, 1e6},
                       "most rows drawn for one tree, which bounds the model's size"};
  Seed seed{node};

  ForestOptions options(ForestKind kind) const {
    return {kind, *trees, *tries, *leaf_rows, *tree_rows, *seed};
  }
};

}  // namespace oreflow::learners
