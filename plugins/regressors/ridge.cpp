#include <learners/linear.hpp>

namespace oreflow::regressors {
namespace {

struct Ridge : Regressor {
  Param<double> alpha{this, "alpha", 1, {0, 1e12}, "penalty on the squared weights"};

  FittedState learn(const TrainingSet& set) const override { return learners::fit_ridge(set, *alpha); }
  Predictor restore(const FittedState& state, Shape shape) const override {
    return learners::linear_predictor(state, shape);
  }
};

OREFLOW_NODE(Ridge, "regress.ridge", "Linear regression with a penalty on its weights");

}  // namespace
}  // namespace oreflow::regressors
