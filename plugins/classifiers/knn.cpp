#include <learners/neighbours.hpp>

namespace oreflow::classifiers {
namespace {

struct Knn : Classifier {
  learners::NeighbourCount k{this};

  std::size_t many_rows() const override { return learners::kManyNeighbourRows; }
  FittedState learn(const TrainingSet& set) const override { return learners::fit_neighbours(set, *k); }
  Predictor restore(const FittedState& state, Shape shape) const override {
    return learners::neighbours_predictor(state, shape);
  }
};

OREFLOW_NODE(Knn, "classify.knn", "The vote of the nearest training rows");

}  // namespace
}  // namespace oreflow::classifiers
