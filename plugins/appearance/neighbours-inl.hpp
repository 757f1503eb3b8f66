// Included once for each instruction set.
#if defined(OREFLOW_NEIGHBOURS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef OREFLOW_NEIGHBOURS_INL
#undef OREFLOW_NEIGHBOURS_INL
#else
#define OREFLOW_NEIGHBOURS_INL
#endif

#include <hwy/highway.h>

#include "shading.hpp"

HWY_BEFORE_NAMESPACE();
namespace oreflow::appearance::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

using Floats = hn::CappedTag<float, Shading::kPadding>;
using FloatVector = hn::Vec<Floats>;

// A vector of pixels, and the eight around each.
struct Neighbours {
  enum Place : std::uint8_t { kNorthWest, kNorth, kNorthEast, kEast, kSouthEast, kSouth, kSouthWest, kWest };

  HWY_INLINE Neighbours(const Shading& shading, int y, int x) {
    const Floats floats;
    const float* above = shading.row(y - 1) + x;
    const float* here = shading.row(y) + x;
    const float* below = shading.row(y + 1) + x;
    const float* clockwise[] = {above - 1, above, above + 1, here + 1, below + 1, below, below - 1, here - 1};
    centre = hn::LoadU(floats, here);
    FloatVector sum = centre;
#pragma GCC unroll 8
    for (int place = 0; place < 8; ++place) {
      ring[place] = hn::LoadU(floats, clockwise[place]);
      sum = hn::Add(sum, ring[place]);
    }
    inside = hn::Eq(sum, sum);
  }

  FloatVector centre;
  FloatVector ring[8];
  hn::Mask<Floats> inside;  // none of the nine is NaN
};

}  // namespace oreflow::appearance::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
