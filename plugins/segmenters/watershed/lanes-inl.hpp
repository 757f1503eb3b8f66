// What the watershed's kernels share. Highway includes it once for every instruction set.
#if defined(OREFLOW_WATERSHED_LANES) == defined(HWY_TARGET_TOGGLE)
#ifdef OREFLOW_WATERSHED_LANES
#undef OREFLOW_WATERSHED_LANES
#else
#define OREFLOW_WATERSHED_LANES
#endif

#include <hwy/highway.h>

#include "watershed/bit_rows.hpp"

HWY_BEFORE_NAMESPACE();
namespace oreflow::watershed::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

// Capped, so that no vector reaches past a plane's overrun.
constexpr hn::CappedTag<std::int16_t, 16> kShorts;
constexpr hn::RebindToUnsigned<decltype(kShorts)> kLabels;
constexpr hn::CappedTag<std::int32_t, 8> kInts;
constexpr hn::Rebind<std::int16_t, decltype(kInts)> kShortPerInt;

// Sets the bit of each column where `mask_at(x)` is true, and clears the rest of the last word.
template <class Tag, class MaskAt>
HWY_INLINE void mark(Tag tag, int width, std::uint64_t* bits, const MaskAt& mask_at) {
  for (int x = 0; x < width; x += kWordBits) {
    std::uint64_t word = 0;
    HWY_UNROLL(8)
    for (int bit = 0; bit < kWordBits; bit += hn::Lanes(tag)) {
      std::uint64_t part = 0;
      hn::StoreMaskBits(tag, mask_at(x + bit), reinterpret_cast<std::uint8_t*>(&part));
      word |= part << bit;
    }
    bits[x / kWordBits] = width - x < kWordBits ? word & ((std::uint64_t{1} << (width - x)) - 1) : word;
  }
}

}  // namespace oreflow::watershed::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
#endif
