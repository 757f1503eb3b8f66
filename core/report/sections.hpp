// Each gives HTML, or nothing where the verdict has no data for it.
#pragma once

#include "learning/evaluation.hpp"
#include "report/html.hpp"

namespace oreflow::core::report {

// One graph's verdict, and how to speak of it.
struct Subject {
  const Evaluation& evaluation;
  const GraphVerdict& verdict;

  bool classifies() const { return evaluation.task == Task::classification; }
  bool has_features() const {
    return !verdict.values.empty() &&
           verdict.values.size() == verdict.features.size() * verdict.predictions.size();
  }
  double value(std::size_t row, std::size_t feature) const {
    return verdict.values[row * verdict.features.size() + feature];
  }
  std::string target() const { return shortened(evaluation.target, 40); }
  // A class's name, or the number.
  std::string answer(double value) const {
    const bool is_class =
        classifies() && value >= 0 && value < static_cast<double>(evaluation.classes.size());
    return is_class ? escaped(evaluation.classes[static_cast<std::size_t>(value)]) : figure(value);
  }
  // Accuracy or RMSE.
  double headline(const Scores& scores) const { return classifies() ? scores.accuracy : scores.rmse; }
  std::string shown(double headline) const { return classifies() ? percent(headline) : figure(headline); }
};

std::string verdict_in_words(const Subject& subject);
std::string graph_ranking(const Evaluation& evaluation);
std::string scores(const Subject& subject);
// Of a graph with several predictors.
std::string targets(const Subject& subject);
// The methods of tuning side by side, and how each converged.
std::string searches(const Subject& subject);
// The confusion matrix, or the parity and time plots.
std::string agreement(const Subject& subject);
// Ranking and correlations.
std::string features(const Subject& subject);
std::string sweep(const Subject& subject);
std::string maps(const Subject& subject);
std::string mistakes(const Subject& subject);

}  // namespace oreflow::core::report
