#pragma once

#include <functional>
#include <numbers>
#include <oreflow/bubbles.hpp>
#include <vector>

namespace oreflow::paper_features {

// One bubble, as far as it is in view, with the ellipse of the same second moments.
struct Shape {
  double area_px2 = 0;
  cv::Point2d centre;
  double semi_major_px = 0;
  double semi_minor_px = 0;
  double gray = 0;  // mean

  double diameter_px() const { return 2 * std::sqrt(area_px2 / std::numbers::pi); }
  double ellipse_area_px2() const { return std::numbers::pi * semi_major_px * semi_minor_px; }
  // The reagent method's equation 21, which is printed without its plus.
  double ellipse_perimeter_px() const {
    return 2 * std::numbers::pi * semi_minor_px + 4 * (semi_major_px - semi_minor_px);
  }
};

// The shape of label n is at position n - 1. Throws where labels and count disagree.
std::vector<Shape> measure_shapes(const Bubbles& bubbles);

struct Spread {
  double mean = 0;
  double variance = 0;  // over n, not n - 1
};

// Of a member or a function of the shapes. NaN where there are none.
template <class Measure>
Spread spread_of(const std::vector<Shape>& shapes, const Measure& measure) {
  const auto count = static_cast<double>(shapes.size());
  Spread spread;
  for (const Shape& shape : shapes) spread.mean += std::invoke(measure, shape);
  spread.mean /= count;
  for (const Shape& shape : shapes) spread.variance += std::pow(std::invoke(measure, shape) - spread.mean, 2);
  spread.variance /= count;
  return spread;
}

}  // namespace oreflow::paper_features
