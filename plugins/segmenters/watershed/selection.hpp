#pragma once

#include "watershed/region_graph.hpp"

namespace oreflow::watershed {

// What becomes of a basin's cells.
struct Paint {
  std::uint16_t label;
  std::int16_t cut;  // pixels below this, in the units of Relief::smooth, are a gap
};

// Tells bubbles from gaps and featureless areas, and numbers them. Gives one paint per basin and
// returns the highest label. Throws past 65,535.
int select_bubbles(const Relief& relief, RegionGraph& graph, std::vector<Paint>& paints);

}  // namespace oreflow::watershed
