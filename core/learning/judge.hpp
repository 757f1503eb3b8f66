// What `train` and `eval` do with a study.
#pragma once

#include "learning/model.hpp"
#include "learning/study.hpp"

namespace oreflow::core {

// Every graph on the same folds, best first. With `every_search`, also by each further method of tuning.
Evaluation cross_validated(Study& study, bool for_report, bool every_search = false);
// The study has one plan, with the one candidate that goes with the model.
Evaluation model_scored(Study& study, const Model& model, bool for_report);
// Of the first plan, on all rows. The evaluation gives its scores.
Model trained(Study& study, const Evaluation& evaluation);

// Adds what only a report shows.
void add_report_details(Study& study, std::size_t plan, const Fit& fit, const Folds* folds,
                        GraphVerdict& verdict);

// Runs fits on the study's threads. Nothing may be measured meanwhile.
void fitting(const Study& study, const std::function<void()>& action);

}  // namespace oreflow::core
