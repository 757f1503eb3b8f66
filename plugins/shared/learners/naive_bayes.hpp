#pragma once

#include <oreflow/estimator.hpp>

namespace oreflow::learners {

// Within a class, each feature is an independent Gaussian. `smoothing` is added to every variance.
FittedState fit_naive_bayes(const TrainingSet& set, double smoothing);
Predictor naive_bayes_predictor(const FittedState& state, Shape shape);

}  // namespace oreflow::learners
