#include <learners/forest.hpp>

namespace oreflow::classifiers {
namespace {

struct ExtraTrees : Classifier {
  learners::ForestParams forest{this};

  FittedState learn(const TrainingSet& set) const override {
    return learners::fit_forest(set, forest.options(learners::ForestKind::extra_trees));
  }
  Predictor restore(const FittedState& state, Shape shape) const override {
    return learners::forest_predictor(state, shape);
  }
};

OREFLOW_NODE(ExtraTrees, "classify.extra_trees", "Decision trees that cut the features at random places");

}  // namespace
}  // namespace oreflow::classifiers
