#pragma once

#include <oreflow/bubbles.hpp>

namespace oreflow::paper_segmenters {

// Edges, then centres from Hough circles, then a Hough ellipse round each centre. The threshold is in
// equalised grey levels a pixel. Froth that no ellipse covers stays unlabelled.
Bubbles hough_bubbles(const Frame& frame, double edge_threshold);

}  // namespace oreflow::paper_segmenters
