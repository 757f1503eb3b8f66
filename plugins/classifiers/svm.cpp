#include <learners/svm.hpp>

namespace oreflow::classifiers {
namespace {

struct Svm : Classifier {
  learners::KernelParams kernel{this};

  std::size_t many_rows() const override { return learners::kManyKernelRows; }
  FittedState learn(const TrainingSet& set) const override {
    return learners::fit_svm(set, kernel.options());
  }
  Predictor restore(const FittedState& state, Shape shape) const override {
    return learners::svm_predictor(state, shape);
  }
};

OREFLOW_NODE(Svm, "classify.svm", "Support vector machine with a Gaussian kernel, for up to 20000 rows");

}  // namespace
}  // namespace oreflow::classifiers
