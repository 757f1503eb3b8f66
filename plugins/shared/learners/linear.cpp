#include "linear.hpp"

#include <algorithm>
#include <cmath>

#include "algebra.hpp"
#include "kernels.hpp"
#include "moments.hpp"
#include "tables.hpp"

namespace oreflow::learners {
namespace {

// Added to the variances, so that collinear features still have a solution.
constexpr double kLeastVariance = 1e-11;

// Ledoit and Wolf (2004), on the rows' offsets from their class means, each feature scaled to variance 1.
double estimated_shrinkage(const TrainingSet& set, const Matrix& means, const Matrix& covariance) {
  const std::size_t features = set.shape.features;
  const auto rows = static_cast<double>(set.rows);
  std::vector<double> gains(features);
  double diagonal = 0;
  double off_diagonal = 0;
  for (std::size_t i = 0; i < features; ++i) {
    gains[i] = 1 / (covariance(i, i) + kLeastVariance);
    diagonal += std::pow(covariance(i, i) * gains[i], 2);
    for (std::size_t j = 0; j < i; ++j)
      off_diagonal += 2 * covariance(i, j) * covariance(i, j) * gains[i] * gains[j];
  }
  double fourth_powers = 0;
  for (std::size_t row = 0; row < set.rows; ++row) {
    const std::span<const double> values = set.row(row);
    const std::span<const double> mean = means.row(set.labels[row]);
    double squares = 0;
    for (std::size_t i = 0; i < features; ++i) {
      const double offset = values[i] - mean[i];
      squares += offset * offset * gains[i];
    }
    fourth_powers += squares * squares;
  }
  const double noise = (fourth_powers / rows - diagonal - off_diagonal) / rows;
  return off_diagonal > 0 ? std::clamp(noise / off_diagonal, 0.0, 1.0) : 1;
}

}  // namespace

FittedState fit_discriminant(const TrainingSet& set, std::optional<double> shrinkage) {
  require_room_for_covariance(set, "the linear discriminant");
  const ClassMoments classes(set);
  Scatter scatter(set.shape.features);
  for (std::size_t row = 0; row < set.rows; ++row)
    scatter.add(set.row(row), classes.means.row(set.labels[row]), 1 / static_cast<double>(set.rows));
  Matrix covariance = scatter.take();
  const double kept = 1 - (shrinkage ? *shrinkage : estimated_shrinkage(set, classes.means, covariance));
  for (std::size_t i = 0; i < covariance.rows; ++i) {
    for (std::size_t j = 0; j < i; ++j) covariance(i, j) *= kept;
    covariance(i, i) += kLeastVariance;
  }

  Matrix weights = solve_cholesky(cholesky(std::move(covariance)), Matrix(classes.means.view().transposed()));
  std::vector<double> biases;
  for (std::size_t label = 0; label < set.shape.outputs; ++label) {
    double& bias = biases.emplace_back(std::log(classes.priors[label]));
    for (std::size_t i = 0; i < weights.rows; ++i) bias -= weights(i, label) * classes.means(label, i) / 2;
  }
  return {{{"weights", weights.values}, {"biases", biases}}};
}

FittedState fit_ridge(const TrainingSet& set, double penalty) {
  require_room_for_covariance(set, "ridge regression");
  // Features and target have mean 0, so there is no intercept.
  Matrix gram(set.shape.features, set.shape.features);
  constexpr std::size_t kBatch = 256;
  for (std::size_t top = 0; top < set.rows; top += kBatch)
    add_gram(values_of(set).block(top, 0, std::min(kBatch, set.rows - top), gram.columns), gram);
  for (std::size_t i = 0; i < gram.rows; ++i)
    gram(i, i) += std::max(penalty, kLeastVariance * static_cast<double>(set.rows));
  Matrix right(set.shape.features, 1);
  add_product(as_row(std::span(set.targets)), values_of(set), as_row(std::span(right.values)));
  return {{{"weights", solve_cholesky(cholesky(std::move(gram)), right).values}, {"biases", {0}}}};
}

Predictor linear_predictor(const FittedState& state, Shape shape) {
  return [weights = Matrix(stored_view(state, "weights", shape.outputs, shape.features).transposed()),
          biases = state.numbers("biases", shape.outputs)](std::span<const double> inputs) {
    std::vector<double> outputs = biases;
    for (std::size_t i = 0; i < outputs.size(); ++i) outputs[i] += dot(inputs, weights.row(i));
    if (outputs.size() > 1) softmax(outputs);
    return outputs;
  };
}

}  // namespace oreflow::learners
