#pragma once

#include <oreflow/estimator.hpp>

namespace oreflow::learners {

// Linear discriminant analysis. `shrinkage` (0 to 1) draws the correlations within the classes towards
// none; without one, it is Ledoit and Wolf's estimate.
FittedState fit_discriminant(const TrainingSet& set, std::optional<double> shrinkage);
// Least squares with `penalty` times the squared weights.
FittedState fit_ridge(const TrainingSet& set, double penalty);
// For either.
Predictor linear_predictor(const FittedState& state, Shape shape);

}  // namespace oreflow::learners
