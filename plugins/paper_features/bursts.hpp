#pragma once

#include "shapes.hpp"

namespace oreflow::paper_features {

// The bubbles of the frame before that the shift leaves well inside the view, and that have no successor.
std::vector<Shape> find_bursts(const std::vector<Shape>& before, cv::Point2d shift_px, const Bubbles& now,
                               const std::vector<Shape>& shapes_now);

// The ash method's equation 18, in per cent. NaN where there were no bubbles.
double burst_rate_percent(const std::vector<Shape>& burst, const std::vector<Shape>& all);

}  // namespace oreflow::paper_features
