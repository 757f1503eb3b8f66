// Cross-validation. Everything that learns, the search included, is repeated inside each fold.
#pragma once

#include "learning/folds.hpp"
#include "learning/pipeline.hpp"

namespace oreflow::core {

struct Fit {
  const Pipeline* pipeline = nullptr;
  FittedNodes nodes;
};

// Picks among the candidates by cross-validation on these rows, and fits the winner on them all.
// A tie goes to the earlier candidate, and one that cannot be fitted is passed over.
Fit search_and_fit(std::span<const Pipeline> candidates, const Labels& labels, const Rows& rows, Split split,
                   int run = 0);

struct Validation {
  std::vector<Prediction> predictions;  // in the order of the rows
  std::vector<const Pipeline*> chosen;  // by fold
};

Validation cross_validate(std::span<const Pipeline> candidates, const Labels& labels, const Rows& rows,
                          const Folds& folds, int run = 0);

// The commonest class or the mean of the labelled rows.
double trivial_answer(const Labels& labels, const Rows& rows);

}  // namespace oreflow::core
