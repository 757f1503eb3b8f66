#include <learners/linear.hpp>

namespace oreflow::classifiers {
namespace {

struct Lda : Classifier {
  Param<std::optional<double>> shrinkage{
      this,
      "shrinkage",
      std::nullopt,
      {0, 1},
      "0 trusts the correlations between features, 1 ignores them; by default estimated from the rows"};

  FittedState learn(const TrainingSet& set) const override {
    return learners::fit_discriminant(set, *shrinkage);
  }
  Predictor restore(const FittedState& state, Shape shape) const override {
    return learners::linear_predictor(state, shape);
  }
};

OREFLOW_NODE(Lda, "classify.lda", "Linear discriminant analysis");

}  // namespace
}  // namespace oreflow::classifiers
