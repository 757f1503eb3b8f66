#pragma once

#include "watershed/region_graph.hpp"

namespace oreflow::watershed {

// What becomes of a basin's pixels.
struct Paint {
  std::uint16_t label = 0;
  std::int16_t cut = 0;  // edge pixels below this, in the units of Relief::smooth, are a gap
};

// Tells bubbles from gaps and featureless areas, and numbers them. Gives one paint per basin and
// returns the highest label. Throws past 65,535.
int select_bubbles(const Relief& relief, RegionGraph& graph, std::vector<Paint>& paints);

}  // namespace oreflow::watershed
