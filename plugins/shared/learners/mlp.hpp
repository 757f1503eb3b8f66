// A multi-layer perceptron, trained by Adam on cross-entropy or squared error.
#pragma once

#include <oreflow/estimator.hpp>

#include "kernels.hpp"
#include "random.hpp"

namespace oreflow::learners {

inline constexpr std::size_t kManyMlpRows = 100'000;

struct MlpOptions {
  std::vector<int> hidden{64};
  Activation activation = Activation::tanh;
  double learning_rate = 1e-3;
  std::optional<double> decay;  // by default the learning rate over 200
  int batch = 32;
  int epochs = 500;
  int patience = 50;
  int seed = 0;
};

// With patience, the last part of the rows is held out, and the weights that did best on it are kept.
FittedState fit_mlp(const TrainingSet& set, const MlpOptions& options);
Predictor mlp_predictor(const FittedState& state, Shape shape);

// The parameters that the classifier and the regressor share.
struct MlpParams {
  Node* node;
  Param<std::vector<int>> hidden{
      node, "hidden", MlpOptions().hidden, {1, 4096}, "sizes of the hidden layers"};
  Choice activation{node, "activation", {"tanh", "relu", "logistic"}, "of the hidden layers"};
  Param<double> learning_rate{node, "learning_rate", MlpOptions().learning_rate, {1e-8, 1}, "Adam's step"};
  Param<std::optional<double>> decay{
      node,
      "decay",
      std::nullopt,
      {0, 10},
      "the step is learning_rate / (1 + decay * epoch); by default learning_rate / 200"};
  Param<int> batch{node, "batch", MlpOptions().batch, {1, 10'000}, "rows a step"};
  Param<int> epochs{node, "epochs", MlpOptions().epochs, {1, 1e6}, "most passes over the rows"};
  Param<int> patience{
      node,
      "patience",
      MlpOptions().patience,
      {0, 1e6},
      "stop after this many epochs without gain on held-out rows; 0 holds none out and runs all epochs"};
  Seed seed{node};

  MlpOptions options() const {
    const auto kind = *activation == "tanh"   ? Activation::tanh
                      : *activation == "relu" ? Activation::relu
                                              : Activation::logistic;
    return {*hidden, kind, *learning_rate, *decay, *batch, *epochs, *patience, *seed};
  }
};

}  // namespace oreflow::learners
