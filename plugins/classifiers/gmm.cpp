#include <learners/mixture.hpp>
#include <learners/random.hpp>

namespace oreflow::classifiers {
namespace {

struct Gmm : Classifier {
  Param<std::optional<int>> components{this,
                                       "components",
                                       std::nullopt,
                                       {2, 256},
                                       "number of Gaussians; by default, and at least, one a class"};
  Choice mapping{this,
                 "mapping",
                 {"majority", "clamped"},
                 "majority: a cluster takes the class of most of its labelled rows; clamped: labelled rows "
                 "stay in their class's clusters"};
  Param<double> regularisation{this,
                               "regularisation",
                               learners::MixtureOptions().regularisation,
                               {1e-9, 10},
                               "added to every variance of the standardised features"};
  Param<int> iterations{this,
                        "iterations",
                        learners::MixtureOptions().iterations,
                        {0, 10'000},
                        "most rounds of expectation maximisation"};
  Param<double> tolerance{this,
                          "tolerance",
                          learners::MixtureOptions().tolerance,
                          {0, 1},
                          "stop when a round changes the mean log-likelihood by less"};
  learners::Seed seed{this};
  Column cluster{this, "cluster", "the most likely Gaussian, from 0"};

  FittedState learn(const TrainingSet& set) const override {
    return learners::fit_mixture(
        set, {*components, *mapping == "clamped", *regularisation, *iterations, *tolerance, *seed});
  }
  Predictor restore(const FittedState& state, Shape shape) const override {
    return learners::mixture_predictor(state, shape);
  }
  bool learns_from_unlabelled() const override { return true; }
  Record describe(std::span<const double> outputs) const override {
    Record record = Classifier::describe(outputs);
    record.set(cluster, outputs.back());
    return record;
  }
};

OREFLOW_NODE(Gmm, "classify.gmm", "Gaussian mixture that learns from labelled and unlabelled rows");

}  // namespace
}  // namespace oreflow::classifiers
