#include <learners/naive_bayes.hpp>

namespace oreflow::classifiers {
namespace {

struct NaiveBayes : Classifier {
  Param<double> smoothing{
      this, "smoothing", 1e-9, {1e-12, 10}, "added to every variance of the standardised features"};

  FittedState learn(const TrainingSet& set) const override {
    return learners::fit_naive_bayes(set, *smoothing);
  }
  Predictor restore(const FittedState& state, Shape shape) const override {
    return learners::naive_bayes_predictor(state, shape);
  }
};

OREFLOW_NODE(NaiveBayes, "classify.naive_bayes", "Gaussian naive Bayes");

}  // namespace
}  // namespace oreflow::classifiers
