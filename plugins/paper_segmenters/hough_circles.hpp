#pragma once

#include "edges.hpp"

namespace oreflow::paper_segmenters {

// The centres of circles that are brighter inside, strongest first. Each edge point votes along its gradient.
std::vector<cv::Point> circle_centres(const Edges& edges, int max_radius);

}  // namespace oreflow::paper_segmenters
