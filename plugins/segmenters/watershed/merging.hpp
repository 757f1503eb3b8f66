#pragma once

#include "watershed/region_graph.hpp"

namespace oreflow::watershed {

// Joins the regions that no real valley divides, the faintest valleys first.
void merge_faint_valleys(const Relief& relief, RegionGraph& graph);

}  // namespace oreflow::watershed
