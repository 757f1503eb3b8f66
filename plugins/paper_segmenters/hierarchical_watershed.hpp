#pragma once

#include <oreflow/bubbles.hpp>

namespace oreflow::paper_segmenters {

// A coarse watershed sorts the picture into regions of small, medium and large bubbles. A second one
// starts from the markers that suit each region.
Bubbles hierarchical_watershed(const Frame& frame);

}  // namespace oreflow::paper_segmenters
