#include <oreflow/node.hpp>

#include "belt_threshold.hpp"

namespace oreflow::shaking_table {
namespace {

struct BeltThreshold : Node {
  Param<double> darkness{
      this, "darkness", 0.72, {0.05, 0.99}, "the belt has at most this share of the deck's brightness"};

  Zones operator()(const Frame& frame) const { return threshold_zones(frame, *darkness); }
};

OREFLOW_NODE(
    BeltThreshold, "segment.belt_threshold",
    "A dark ore belt on a shaking table's bright deck, without training. A region is taken as the deck");

}  // namespace
}  // namespace oreflow::shaking_table
