// What `train` and `eval` do with a study.
#pragma once

#include "learning/model.hpp"
#include "learning/study.hpp"

namespace oreflow::core {

// What is to come of an evaluation, beside its scores.
struct Wanted {
  bool report = false;
  bool model = false;
  bool every_search = false;  // the scores of each further method of tuning
};

// Every graph on the same folds, best first.
Evaluation cross_validated(Study& study, Wanted wanted);
// The study has one plan, with the one candidate that goes with the model.
Evaluation model_scored(Study& study, const Model& model, bool for_report);
// Of the first plan, on all rows, from an evaluation that wanted it.
Model trained(Study& study, const Evaluation& evaluation);

// Adds what only a report shows.
void add_report_details(Study& study, std::size_t plan, const Fit& fit, const Folds* folds,
                        GraphVerdict& verdict);

}  // namespace oreflow::core
