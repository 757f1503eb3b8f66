#pragma once

#include <optional>

#include "tablesim/stage.hpp"

namespace oreflow::tablesim {

struct Rendering {
  cv::Mat picture;  // 8-bit BGR
  cv::Mat zones;    // as in Zones
};

// Without a shape, only water runs. The seed gives the ripples, the belt's ragged edges and the sensor's
// noise.
Rendering render(const Stage& stage, const std::optional<BeltShape>& shape, std::uint64_t seed);

}  // namespace oreflow::tablesim
