#include "naive_bayes.hpp"

#include <cmath>

#include "algebra.hpp"
#include "moments.hpp"
#include "tables.hpp"

namespace oreflow::learners {

FittedState fit_naive_bayes(const TrainingSet& set, double smoothing) {
  const ClassMoments classes(set);
  Matrix squares(set.shape.outputs, set.shape.features);
  for (std::size_t row = 0; row < set.rows; ++row) {
    const int label = set.labels[row];
    for (std::size_t i = 0; i < squares.columns; ++i) {
      const double offset = set.row(row)[i] - classes.means(label, i);
      squares(label, i) += offset * offset;
    }
  }
  std::vector<double> biases;
  std::vector<double> precisions;
  for (std::size_t label = 0; label < squares.rows; ++label) {
    biases.push_back(std::log(classes.priors[label]));
    for (const double sum : squares.row(label)) {
      precisions.push_back(1 / (sum / classes.counts[label] + smoothing));
      biases.back() += std::log(precisions.back()) / 2;
    }
  }
  return {{{"means", classes.means.values}, {"precisions", precisions}, {"biases", biases}}};
}

Predictor naive_bayes_predictor(const FittedState& state, Shape shape) {
  return [means = stored_matrix(state, "means", shape.features, shape.outputs),
          precisions = stored_matrix(state, "precisions", shape.features, shape.outputs),
          biases = state.numbers("biases", shape.outputs)](std::span<const double> inputs) {
    std::vector<double> scores = biases;
    std::vector<double> squares(inputs.size());
    for (std::size_t label = 0; label < scores.size(); ++label) {
      const std::span<const double> mean = means.row(label);
      for (std::size_t i = 0; i < inputs.size(); ++i)
        squares[i] = (inputs[i] - mean[i]) * (inputs[i] - mean[i]);
      scores[label] -= dot(squares, precisions.row(label)) / 2;
    }
    softmax(scores);
    return scores;
  };
}

}  // namespace oreflow::learners
