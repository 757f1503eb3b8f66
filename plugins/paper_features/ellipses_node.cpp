#include <oreflow/node.hpp>

#include "shapes.hpp"

namespace oreflow::paper_features {
namespace {

struct Ellipses : Node {
  Column area{this, "ellipse_area_px2", "mean of pi m n, for the semi-axes m and n"};
  Column perimeter{this, "ellipse_perimeter_px", "mean of 2 pi n + 4 (m - n)"};
  Column diameter{this, "mean_diameter_px", "mean diameter of the circle of equal area"};

  Record operator()(const Bubbles& bubbles) const {
    const std::vector<Shape> shapes = measure_shapes(bubbles);
    return {{area, spread_of(shapes, &Shape::ellipse_area_px2).mean},
            {perimeter, spread_of(shapes, &Shape::ellipse_perimeter_px).mean},
            {diameter, spread_of(shapes, &Shape::diameter_px).mean}};
  }
};

OREFLOW_NODE(Ellipses, "features.ellipses",
             "Mean area, perimeter and diameter, with each bubble taken for an ellipse");

}  // namespace
}  // namespace oreflow::paper_features
