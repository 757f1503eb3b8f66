#include "learning/scores.hpp"

#include <cmath>

namespace oreflow::core {
namespace {

void score_classes(const std::vector<Prediction>& predictions, std::size_t classes, Scores& scores) {
  scores.confusion.assign(classes, std::vector<std::size_t>(classes));
  std::vector<double> actual(classes);
  std::vector<double> predicted(classes);
  for (const Prediction& prediction : predictions) {
    const auto truth = static_cast<std::size_t>(prediction.truth);
    const auto said = static_cast<std::size_t>(prediction.predicted);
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
  scores.accuracy /= static_cast<double>(predictions.size());
  scores.macro_recall /= occurring;
  scores.macro_precision /= occurring;
  const double sum = scores.macro_precision + scores.macro_recall;
  scores.f1 = sum > 0 ? 2 * scores.macro_precision * scores.macro_recall / sum : 0;
}

void score_numbers(const std::vector<Prediction>& predictions, Scores& scores) {
  const auto count = static_cast<double>(predictions.size());
  double mean = 0;
  bool varies = false;
  for (const Prediction& prediction : predictions) {
    mean += prediction.truth / count;
    varies = varies || prediction.truth != predictions[0].truth;
  }
  double squares = 0;
  double spread = 0;
  for (const Prediction& prediction : predictions) {
    const double error = std::abs(prediction.predicted - prediction.truth);
    squares += error * error;
    spread += (prediction.truth - mean) * (prediction.truth - mean);
    scores.mae += error / count;
    scores.mape += prediction.truth != 0 ? 100 * error / std::abs(prediction.truth) / count : NAN;
  }
  scores.rmse = std::sqrt(squares / count);
  scores.r2 = varies ? 1 - squares / spread : NAN;
}

}  // namespace

Scores score(const std::vector<Prediction>& predictions, Task task, std::size_t classes) {
  Scores scores{.rows = predictions.size()};
  if (task == Task::classification)
    score_classes(predictions, classes, scores);
  else
    score_numbers(predictions, scores);
  return scores;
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
