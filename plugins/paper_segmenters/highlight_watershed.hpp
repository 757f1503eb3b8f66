#pragma once

#include <oreflow/bubbles.hpp>

namespace oreflow::paper_segmenters {

// A watershed from the highlights. Those of small, medium and large bubbles are marked apart and then
// laid over each other, so that the glints on one large highlight make one marker.
Bubbles highlight_watershed(const Frame& frame);

}  // namespace oreflow::paper_segmenters
