#pragma once

#include <oreflow/zones.hpp>

namespace oreflow::shaking_table {

// For a dark belt on a deck that is brighter than its surroundings, or that fills the frame's region.
// A belt has at most `darkness` times the brightness of the deck round it.
Zones threshold_zones(const Frame& frame, double darkness);

}  // namespace oreflow::shaking_table
