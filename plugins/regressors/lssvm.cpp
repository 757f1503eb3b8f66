#include <learners/svm.hpp>

namespace oreflow::regressors {
namespace {

struct LeastSquaresSvm : Regressor {
  learners::KernelParams kernel{this};

  std::size_t many_rows() const override { return learners::kManyKernelRows; }
  FittedState learn(const TrainingSet& set) const override {
    return learners::fit_least_squares_svm(set, kernel.options());
  }
  Predictor restore(const FittedState& state, Shape shape) const override {
    return learners::kernel_sum_predictor(state, shape);
  }
};

OREFLOW_NODE(LeastSquaresSvm, "regress.lssvm",
             "Least-squares SVM with a Gaussian kernel, for up to 8000 rows");

}  // namespace
}  // namespace oreflow::regressors
