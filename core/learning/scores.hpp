#pragma once

#include "learning/evaluation.hpp"

namespace oreflow::core {

// The macro means are over the classes that occur; a class that is never predicted has precision 0.
Scores score(std::span<const double> truths, std::span<const double> answers, Task task, std::size_t classes);
Scores score(const std::vector<Prediction>& predictions, Task task, std::size_t classes);

// Accuracy or RMSE.
double headline(const Scores& scores, Task task);
bool is_better(const Scores& one, const Scores& other, Task task);
// Of several runs, with the confusion matrix of the first.
Scores mean_of(const std::vector<Scores>& runs);

}  // namespace oreflow::core
