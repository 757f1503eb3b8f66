#pragma once

#include <array>
#include <optional>

#include "shading.hpp"

namespace oreflow::appearance {

// What the 3×3 pixels around each pixel of a shading L say about it. With central differences
//   level   L
//   slope   |(2 Lx, 2 Ly)|
//   dome    -(Lxx + Lyy) where that is positive, else 0: the top of a bubble
//   valley  Lxx + Lyy where that is positive, else 0: the gap between bubbles
//   ridge   |(Lxx - Lyy, 2 Lxy)|, the difference of the principal curvatures: a line and not a spot
// All but the level are taken to the power 1/2, so that a few strong edges do not rule the moments.
enum Response : std::uint8_t { kLevel, kSlope, kDome, kValley, kRidge, kResponses };

struct ResponseMoments {
  std::array<double, kResponses> mean;
  std::array<double, kResponses> deviation;
};

// Over the pixels that lie in the region with all their neighbours. Empty where there is none.
std::optional<ResponseMoments> measure_responses(const Shading& shading);

}  // namespace oreflow::appearance
