#include <oreflow/node.hpp>

#include "hierarchical_watershed.hpp"

namespace oreflow::paper_segmenters {
namespace {

struct HierarchicalWatershed : Node {
  Bubbles operator()(const Frame& frame) const { return hierarchical_watershed(frame); }
};

OREFLOW_NODE(HierarchicalWatershed, "segment.hierarchical_watershed",
             "Watershed with its own markers for regions of small, medium and large bubbles");

}  // namespace
}  // namespace oreflow::paper_segmenters
