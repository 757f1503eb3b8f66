#include <oreflow/node.hpp>

#include "shapes.hpp"

namespace oreflow::paper_features {
namespace {

struct Lognormal : Node {
  Column mu{this, "size_mu", "mean of the natural logarithm of the diameter in pixels"};
  Column sigma{this, "size_sigma", "its standard deviation"};

  Record operator()(const Bubbles& bubbles) const {
    if (bubbles.count < 2) return {};
    const Spread logs =
        spread_of(measure_shapes(bubbles), [](const Shape& shape) { return std::log(shape.diameter_px()); });
    return {{mu, logs.mean}, {sigma, std::sqrt(logs.variance)}};
  }
};

OREFLOW_NODE(Lognormal, "features.lognormal", "The most likely log-normal distribution of the bubble sizes");

}  // namespace
}  // namespace oreflow::paper_features
