// Machines with a Gaussian kernel.
#pragma once

#include <oreflow/estimator.hpp>

namespace oreflow::learners {

inline constexpr std::size_t kMostSvmRows = 20'000;
inline constexpr std::size_t kMostLeastSquaresRows = 8'000;
// A fit takes time with the square of the rows, or worse.
inline constexpr std::size_t kManyKernelRows = 4'000;

struct KernelOptions {
  double c = 10;
  std::optional<double> gamma;  // by default 1 / features
};

// One machine for each pair of classes. libsvm solves only what is too large to tabulate.
FittedState fit_svm(const TrainingSet& set, const KernelOptions& options);
Predictor svm_predictor(const FittedState& state, Shape shape);

// Regression that ignores errors below `epsilon`, likewise.
FittedState fit_svr(const TrainingSet& set, const KernelOptions& options, double epsilon);
// Suykens and Vandewalle (1999). Each class is fitted as 1 on its own rows and 0 on the others.
FittedState fit_least_squares_svm(const TrainingSet& set, const KernelOptions& options);
// For either.
Predictor kernel_sum_predictor(const FittedState& state, Shape shape);

// The parameters that these nodes share.
struct KernelParams {
  Node* node;
  Param<double> c{node, "c", KernelOptions().c, {1e-6, 1e8}, "cost of a training error: higher fits closer"};
  Param<std::optional<double>> gamma{node,
                                     "gamma",
                                     std::nullopt,
                                     {1e-12, 1e6},
                                     "the kernel is exp(-gamma distance^2); by default 1 / features"};

  KernelOptions options() const { return {*c, *gamma}; }
};

}  // namespace oreflow::learners
