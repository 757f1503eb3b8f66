#include <learners/mlp.hpp>

namespace oreflow::regressors {
namespace {

struct Mlp : Regressor {
  learners::MlpParams network{this};

  std::size_t many_rows() const override { return learners::kManyMlpRows; }
  FittedState learn(const TrainingSet& set) const override {
    return learners::fit_mlp(set, network.options());
  }
  Predictor restore(const FittedState& state, Shape shape) const override {
    return learners::mlp_predictor(state, shape);
  }
};

OREFLOW_NODE(Mlp, "regress.mlp", "Multi-layer perceptron, trained by Adam with early stopping");

}  // namespace
}  // namespace oreflow::regressors
