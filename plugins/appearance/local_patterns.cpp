#include "local_patterns.hpp"

#include <bit>
#include <numeric>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "local_patterns.cpp"
#include <hwy/foreach_target.h>
// foreach_target.h comes first.
#include "neighbours-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace oreflow::appearance::HWY_NAMESPACE {

// A code has one bit for each neighbour, in order around the ring. Code 256 is outside the region.
void count_codes(const Shading& shading, float threshold, int* brighter_counts, int* darker_counts) {
  const Floats floats;
  const hn::RebindToSigned<Floats> ints;
  const int width = shading.size().width;
  std::vector<int32_t> brighter_codes(width + Shading::kPadding), darker_codes(brighter_codes.size());
  for (int y = 1; y + 1 < shading.size().height; ++y) {
    for (int x = 1; x + 1 < width; x += static_cast<int>(hn::Lanes(floats))) {
      const Neighbours pixels(shading, y, x);
      const auto high = hn::Add(pixels.centre, hn::Set(floats, threshold));
      const auto low = hn::Sub(pixels.centre, hn::Set(floats, threshold));
      auto brighter = hn::Zero(ints), darker = brighter;
#pragma GCC unroll 8
      for (const FloatVector& neighbour : pixels.ring) {
        // A true lane is -1.
        brighter = hn::Sub(hn::Add(brighter, brighter),
                           hn::VecFromMask(ints, hn::RebindMask(ints, hn::Gt(neighbour, high))));
        darker = hn::Sub(hn::Add(darker, darker),
                         hn::VecFromMask(ints, hn::RebindMask(ints, hn::Lt(neighbour, low))));
      }
      const auto inside = hn::RebindMask(ints, pixels.inside);
      hn::StoreU(hn::IfThenElse(inside, brighter, hn::Set(ints, 256)), ints, &brighter_codes[x]);
      hn::StoreU(hn::IfThenElse(inside, darker, hn::Set(ints, 256)), ints, &darker_codes[x]);
    }
    for (int x = 1; x + 1 < width; ++x) {
      ++brighter_counts[brighter_codes[x]];
      ++darker_counts[darker_codes[x]];
    }
  }
}

}  // namespace oreflow::appearance::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace oreflow::appearance {

HWY_EXPORT(count_codes);

std::optional<LocalPatterns> count_patterns(const Shading& shading, float threshold) {
  constexpr int kCodes = 256;
  std::array<int, kCodes + 1> brighter{}, darker{};
  HWY_DYNAMIC_DISPATCH(count_codes)(shading, threshold, brighter.data(), darker.data());
  const double count = std::accumulate(brighter.begin(), brighter.begin() + kCodes, 0);
  if (count == 0) return std::nullopt;

  LocalPatterns patterns{};
  for (int code = 0; code < kCodes; ++code) {
    const auto bits = static_cast<uint8_t>(code);
    const bool one_arc = std::popcount<uint8_t>(bits ^ std::rotl(bits, 1)) <= 2;
    const int pattern = one_arc ? std::popcount(bits) : kPatterns - 1;
    patterns.brighter[pattern] += brighter[code] / count;
    patterns.darker[pattern] += darker[code] / count;
  }
  return patterns;
}

}  // namespace oreflow::appearance
#endif
