#include "learning/scores.hpp"

#include <algorithm>
#include <cmath>

namespace oreflow::core {
namespace {

void score_classes(std::span<const double> truths, std::span<const double> answers, std::size_t classes,
                   Scores& scores) {
  scores.confusion.assign(classes, std::vector<std::size_t>(classes));
  std::vector<double> actual(classes);
  std::vector<double> predicted(classes);
  for (std::size_t row = 0; row < truths.size(); ++row) {
    const auto truth = static_cast<std::size_t>(truths[row]);
    const auto said = static_cast<std::size_t>(answers[row]);
    ++scores.confusion[truth][said];
    ++actual[truth];
    ++predicted[said];
  }
  double occurring = 0;
  for (std::size_t i = 0; i < classes; ++i) {
    if (actual[i] == 0) continue;
    const auto right = static_cast<double>(scores.confusion[i][i]);
    ++occurring;
    scores.accuracy += right;
    scores.macro_recall += right / actual[i];
    scores.macro_precision += predicted[i] > 0 ? right / predicted[i] : 0;
  }
  scores.accuracy /= static_cast<double>(truths.size());
  scores.macro_recall /= occurring;
  scores.macro_precision /= occurring;
  const double sum = scores.macro_precision + scores.macro_recall;
  scores.f1 = sum > 0 ? 2 * scores.macro_precision * scores.macro_recall / sum : 0;
}

void score_numbers(std::span<const double> truths, std::span<const double> answers, Scores& scores) {
  const auto count = static_cast<double>(truths.size());
  double mean = 0;
  bool varies = false;
  for (const double truth : truths) {
    mean += truth / count;
    varies = varies || truth != truths[0];
  }
  double squares = 0;
  double spread = 0;
  for (std::size_t row = 0; row < truths.size(); ++row) {
    const double truth = truths[row];
    const double error = std::abs(answers[row] - truth);
    squares += error * error;
    spread += (truth - mean) * (truth - mean);
    scores.mae += error / count;
    scores.mape += truth != 0 ? 100 * error / std::abs(truth) / count : NAN;
  }
  scores.rmse = std::sqrt(squares / count);
  scores.r2 = varies ? 1 - squares / spread : NAN;
}

}  // namespace

Scores score(std::span<const double> truths, std::span<const double> answers, Task task,
             std::size_t classes) {
  Scores scores{.rows = truths.size()};
  if (task == Task::classification)
    score_classes(truths, answers, classes, scores);
  else
    score_numbers(truths, answers, scores);
  return scores;
}

Scores score(const std::vector<Prediction>& predictions, Task task, std::size_t classes) {
  std::vector<double> truths(predictions.size());
  std::vector<double> answers(predictions.size());
  std::ranges::transform(predictions, truths.begin(), &Prediction::truth);
  std::ranges::transform(predictions, answers.begin(), &Prediction::predicted);
  return score(truths, answers, task, classes);
}

double headline(const Scores& scores, Task task) {
  return task == Task::classification ? scores.accuracy : scores.rmse;
}

bool is_better(const Scores& one, const Scores& other, Task task) {
  return task == Task::classification ? one.accuracy > other.accuracy : one.rmse < other.rmse;
}

Scores mean_of(const std::vector<Scores>& runs) {
  Scores mean = runs.front();
  for (double Scores::*field : {&Scores::accuracy, &Scores::macro_precision, &Scores::macro_recall,
                                &Scores::f1, &Scores::rmse, &Scores::mae, &Scores::mape, &Scores::r2}) {
    for (std::size_t i = 1; i < runs.size(); ++i) mean.*field += runs[i].*field;
    mean.*field /= static_cast<double>(runs.size());
  }
  return mean;
}

}  // namespace oreflow::core
