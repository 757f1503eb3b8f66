#include <oreflow/node.hpp>

#include "highlight_watershed.hpp"

namespace oreflow::paper_segmenters {
namespace {

struct HighlightWatershed : Node {
  Bubbles operator()(const Frame& frame) const { return highlight_watershed(frame); }
};

OREFLOW_NODE(HighlightWatershed, "segment.highlight_watershed",
             "Watershed from three fused pictures of highlights");

}  // namespace
}  // namespace oreflow::paper_segmenters
