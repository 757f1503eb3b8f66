#include <oreflow/bubbles.hpp>
#include <oreflow/node.hpp>

#include "watershed/segment.hpp"

namespace oreflow::segmenters {
namespace {

struct Watershed : Node {
  static constexpr int kVersion = 2;

  Bubbles operator()(const Frame& frame) const {
    watershed::Segmentation found = watershed::segment(frame.gray(), frame.mask());
    return {frame, std::move(found.labels), found.count};
  }
};

OREFLOW_NODE(Watershed, "segment.watershed", "Finds bubbles of all sizes at once, with nothing to tune");

}  // namespace
}  // namespace oreflow::segmenters
