// A bubble wider than the network can see comes out in parts, and is whole in a smaller copy of the frame.
#pragma once

#include "bubble_fields.hpp"
#include "coarse_copy.hpp"

namespace oreflow::networks {

// The network sees the whole of any bubble in a smaller frame.
inline constexpr int kShortestSideToCopyPx = 320;

// Writes the insides of the copy's large bubbles over `fields`. Their rims stay as the full size has them.
void adopt_large_bubbles(const BubbleFields& coarse, const Decoding& decoding, BubbleFields& fields);

}  // namespace oreflow::networks
