#pragma once

#include <array>
#include <optional>

#include "shading.hpp"

namespace oreflow::appearance {

// Rotation-invariant uniform patterns (Ojala, Pietikäinen and Mäenpää, 2002): 0 to 8 neighbours that
// form one unbroken arc, and last all other patterns.
inline constexpr int kPatterns = 10;
using PatternShares = std::array<double, kPatterns>;

// Local ternary patterns (Tan and Triggs, 2010).
struct LocalPatterns {
  PatternShares brighter;  // of the neighbours that exceed the centre by more than the threshold
  PatternShares darker;
};

// Over the pixels that lie in the region with all their neighbours. Empty where there is none.
std::optional<LocalPatterns> count_patterns(const Shading& shading, float threshold);

}  // namespace oreflow::appearance
