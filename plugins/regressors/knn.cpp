#include <learners/neighbours.hpp>

namespace oreflow::regressors {
namespace {

struct Knn : Regressor {
  learners::NeighbourCount k{this};

  std::size_t many_rows() const override { return learners::kManyNeighbourRows; }
  FittedState learn(const TrainingSet& set) const override { return learners::fit_neighbours(set, *k); }
  Predictor restore(const FittedState& state, Shape shape) const override {
    return learners::neighbours_predictor(state, shape);
  }
};

OREFLOW_NODE(Knn, "regress.knn", "The mean of the nearest training rows");

}  // namespace
}  // namespace oreflow::regressors
