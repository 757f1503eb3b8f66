#pragma once

#include <algorithm>
#include <oreflow/node.hpp>

#include "shading.hpp"

namespace oreflow::appearance {

// A node whose columns do not change with the light.
struct AppearanceNode : Node {
  Param<double> highlights{this,
                           "highlights",
                           0.2,
                           {0, 0.5},
                           "brightest share of the region, which may burn out without changing the columns"};
};

// One that measures the shading at several scales.
struct TextureNode : AppearanceNode {
  Param<int> finest{this, "finest", 1, {1, 8}, "halvings of the picture at the first scale"};
  Param<int> scales{this, "scales", 4, {1, 8}, "number of scales, each twice as coarse as the last"};

 protected:
  // `measure(shading)` of every scale, finest first.
  template <class Measure>
  auto at_each_scale(const Frame& frame, Measure measure) const {
    Shading shading(frame, *highlights);
    for (int halvings = 1; halvings < *finest; ++halvings) shading = shading.halved();
    std::vector results{measure(shading)};
    for (int scale = 1; scale < *scales; ++scale) {
      shading = shading.halved();
      results.push_back(measure(shading));
    }
    return results;
  }
};

// A vector cell, or an empty one where no element is known.
inline Cell vector_cell(std::vector<double> values) {
  const bool known =
      std::any_of(values.begin(), values.end(), [](double value) { return !std::isnan(value); });
  return known ? Cell(std::move(values)) : Cell();
}

}  // namespace oreflow::appearance
