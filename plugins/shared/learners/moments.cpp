#include "moments.hpp"

#include <cmath>

#include "algebra.hpp"

namespace oreflow::learners {

ClassMoments::ClassMoments(const TrainingSet& set)
    : counts(set.shape.outputs), priors(set.shape.outputs), means(set.shape.outputs, set.shape.features) {
  for (std::size_t row = 0; row < set.rows; ++row) {
    const int label = set.labels[row];
    if (label == Dataset::kUnlabelled) continue;
    ++counts[label];
    priors[label] += set.weights[row];
    for (std::size_t i = 0; i < means.columns; ++i) means(label, i) += set.row(row)[i];
  }
  normalise(priors);
  for (std::size_t label = 0; label < means.rows; ++label)
    for (double& mean : means.row(label)) mean /= counts[label];
}

void Scatter::add(std::span<const double> row, std::span<const double> centre, double weight) {
  const double root = std::sqrt(weight);
  const std::span<double> offsets = batch_.row(waiting_);
  for (std::size_t i = 0; i < row.size(); ++i) offsets[i] = root * (row[i] - centre[i]);
  if (++waiting_ == kBatch) flush();
}

Matrix Scatter::take() {
  flush();
  return std::move(sum_);
}

void Scatter::flush() {
  add_gram(batch_.view().block(0, 0, waiting_, batch_.columns), sum_);
  waiting_ = 0;
}

}  // namespace oreflow::learners
