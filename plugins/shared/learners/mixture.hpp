// A Gaussian mixture with full covariances, fitted by expectation maximisation to labelled and
// unlabelled rows alike.
#pragma once

#include <oreflow/estimator.hpp>

namespace oreflow::learners {

struct MixtureOptions {
  std::optional<int> components;  // by default one a class
  // A labelled row belongs only to its class's components. Otherwise labels just start the components
  // off and, at the end, each component takes the class that most of its labelled rows have.
  bool clamped = false;
  double regularisation = 1e-3;  // added to every variance
  int iterations = 100;
  double tolerance = 1e-3;  // of the mean log-likelihood
  int seed = 0;
};

FittedState fit_mixture(const TrainingSet& set, const MixtureOptions& options);
// After the classes' probabilities it gives the most likely component. Only that one's class is above 0.
Predictor mixture_predictor(const FittedState& state, Shape shape);

}  // namespace oreflow::learners
