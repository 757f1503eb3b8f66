// A trainable node. The base class finds the features, standardises them and flags unfamiliar input.
#include <cmath>
#include <numeric>
#include <oreflow/estimator.hpp>

namespace acme {

struct NearestMean : oreflow::Classifier {
  oreflow::FittedState learn(const oreflow::TrainingSet& set) const override {
    const std::size_t width = set.shape.features;
    std::vector<double> weights(set.shape.outputs);
    for (std::size_t row = 0; row < set.rows; ++row) weights[set.labels[row]] += set.weights[row];
    std::vector<double> means(set.shape.outputs * width);
    for (std::size_t row = 0; row < set.rows; ++row)
      for (std::size_t i = 0; i < width; ++i)
        means[set.labels[row] * width + i] += set.row(row)[i] * set.weights[row] / weights[set.labels[row]];
    return {.number_entries = {{"means", means}}};
  }

  oreflow::Predictor restore(const oreflow::FittedState& state, oreflow::Shape shape) const override {
    return
        [shape, means = state.numbers("means", shape.outputs * shape.features)](std::span<const double> row) {
          std::vector<double> nearness(shape.outputs);
          for (std::size_t k = 0; k < shape.outputs; ++k) {
            double squared = 1e-9;
            for (std::size_t i = 0; i < shape.features; ++i)
              squared += std::pow(row[i] - means[k * shape.features + i], 2);
            nearness[k] = 1 / squared;
          }
          const double sum = std::accumulate(nearness.begin(), nearness.end(), 0.0);
          for (double& share : nearness) share /= sum;
          return nearness;
        };
  }
};
OREFLOW_NODE(NearestMean, "acme.nearest_mean", "The class whose mean is nearest");

}  // namespace acme
