// Cross-validation. Everything that learns, the search included, is repeated inside each fold.
#pragma once

#include "learning/folds.hpp"
#include "learning/pipeline.hpp"
#include "learning/plan.hpp"

namespace oreflow::core {

// How to get from rows to a fit.
struct Procedure {
  Split split = Split::automatic;
  int run = 0;                   // added to every seed
  std::optional<double> screen;  // as in Plan
  Tuning tuning;                 // by its first method
  std::size_t search_rows = SIZE_MAX;
};

struct Tuned {
  Choices choice;
  std::vector<double> curve;    // the least inner error at the start, and after each iteration
  std::size_t evaluations = 0;  // of different settings
};

struct Fit {
  const Pipeline* pipeline = nullptr;
  FittedNodes nodes;
  Tuned tuned;
  std::size_t screened = 0;  // rows that it did not learn from

  // The candidate's, then what was tuned.
  Choices choice() const;
};

// Screens the rows, picks among the candidates and tunes the winner by cross-validation on a sample of them,
// and fits it on them all. A tie goes to the earlier candidate, and one that cannot be fitted is passed over.
Fit search_and_fit(std::span<const Pipeline> candidates, const Labels& labels, const Rows& rows,
                   const Procedure& procedure);
// About `most` of the labelled rows that are of use, and as many others. All rows where a candidate keeps
// state from one to the next.
Rows sample_of(std::span<const Pipeline> candidates, const Labels& labels, const Rows& rows,
               std::size_t most);
// Searches those ranges that the pipeline's nodes have.
Tuned tune(const Pipeline& pipeline, const Labels& labels, const Rows& rows, const Procedure& procedure);
// Without the rows where a feature or a numeric target lies beyond the whiskers of its box plot, within each
// class.
Rows screened(const Pipeline& pipeline, const Labels& labels, const Rows& rows, double whisker);

struct Validation {
  std::vector<Prediction> predictions;  // in the order of the rows
  std::vector<Fit> fits;                // by fold, without their nodes
};

Validation cross_validate(std::span<const Pipeline> candidates, const Labels& labels, const Rows& rows,
                          const Folds& folds, const Procedure& procedure);

// The commonest class or the mean of the labelled rows.
double trivial_answer(const Labels& labels, const Rows& rows);

}  // namespace oreflow::core
