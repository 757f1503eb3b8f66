#include <learners/svm.hpp>

namespace oreflow::regressors {
namespace {

struct Svr : Regressor {
  learners::KernelParams kernel{this};
  Param<double> epsilon{
      this, "epsilon", 0.1, {0, 10}, "errors below this cost nothing; in standard deviations of the target"};

  std::size_t many_rows() const override { return learners::kManyKernelRows; }
  FittedState learn(const TrainingSet& set) const override {
    return learners::fit_svr(set, kernel.options(), *epsilon);
  }
  Predictor restore(const FittedState& state, Shape shape) const override {
    return learners::kernel_sum_predictor(state, shape);
  }
};

OREFLOW_NODE(Svr, "regress.svr", "Support vector regression with a Gaussian kernel, for up to 20000 rows");

}  // namespace
}  // namespace oreflow::regressors
