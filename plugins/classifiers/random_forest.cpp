#include <learners/forest.hpp>

namespace oreflow::classifiers {
namespace {

struct RandomForest : Classifier {
  learners::ForestParams forest{this};

  FittedState learn(const TrainingSet& set) const override {
    return learners::fit_forest(set, forest.options(learners::ForestKind::random_forest));
  }
  Predictor restore(const FittedState& state, Shape shape) const override {
    return learners::forest_predictor(state, shape);
  }
};

OREFLOW_NODE(RandomForest, "classify.random_forest",
             "Decision trees, each grown on a random draw of the rows");

}  // namespace
}  // namespace oreflow::classifiers
