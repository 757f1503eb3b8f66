#include <oreflow/node.hpp>

#include "shapes.hpp"

namespace oreflow::paper_features {
namespace {

struct Brightness : Node {
  Column plain{this, "brightness", "the bubbles' mean grey over their mean area"};
  Column damped{this, "damped_brightness",
                "sum of grey / (1 + its variance), times that sum for area, over the count"};

  Record operator()(const Bubbles& bubbles) const {
    const std::vector<Shape> shapes = measure_shapes(bubbles);
    const Spread gray = spread_of(shapes, &Shape::gray);
    const Spread area = spread_of(shapes, &Shape::area_px2);
    // The ash method's prose, and its equation 17.
    return {{plain, gray.mean / area.mean},
            {damped, bubbles.count * gray.mean / (1 + gray.variance) * area.mean / (1 + area.variance)}};
  }
};

OREFLOW_NODE(Brightness, "features.brightness",
             "Brightness of the bubbles, by both definitions of the ash method");

}  // namespace
}  // namespace oreflow::paper_features
