#include "quad_counts.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "quad_counts.cpp"
#include <hwy/foreach_target.h>
// foreach_target.h comes first.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace oreflow::features::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

template <class Words>
HWY_INLINE void encode(Words words, const uint8_t* above, const uint8_t* below, int levels, uint16_t* codes) {
  const auto level = [&](const uint8_t* pixels) HWY_ATTR {
    const auto gray = hn::PromoteTo(words, hn::LoadU(hn::Rebind<uint8_t, Words>(), pixels));
    return hn::MulHigh(gray, hn::Set(words, static_cast<uint16_t>(levels << 8)));
  };
  const auto ab = hn::Or(hn::ShiftLeft<12>(level(above)), hn::ShiftLeft<8>(level(above + 1)));
  const auto cd = hn::Or(hn::ShiftLeft<4>(level(below)), level(below + 1));
  hn::StoreU(hn::Or(ab, cd), words, codes);
}

void count_quads(const uint8_t* above, const uint8_t* below, size_t quads, int levels, uint16_t* codes,
                 uint32_t* counts) {
  const hn::ScalableTag<uint16_t> words;
  const size_t lanes = hn::Lanes(words);
  if (quads >= lanes) {
    for (size_t x = 0; x < quads; x += lanes) {
      const size_t from = HWY_MIN(x, quads - lanes);
      encode(words, above + from, below + from, levels, codes + from);
    }
  } else {
    for (size_t x = 0; x < quads; ++x)
      encode(hn::CappedTag<uint16_t, 1>(), above + x, below + x, levels, codes + x);
  }

  // Neighbours often share a counter and would wait for each other, so distant parts take turns.
  constexpr size_t kParts = 16;
  const size_t part = quads / kParts;
  for (size_t x = 0; x < part; ++x) {
    HWY_UNROLL(16)
    for (size_t i = 0; i < kParts; ++i) ++counts[codes[i * part + x]];
  }
  for (size_t x = kParts * part; x < quads; ++x) ++counts[codes[x]];
}

QuadCounts::Pairs sum_pairs(const uint32_t* counts, int levels) {
  constexpr size_t kLevels = QuadCounts::kMaxLevels;
  const hn::CappedTag<uint32_t, kLevels> d;
  QuadCounts::Pairs pairs{};
  for (int a = 0; a < levels; ++a) {
    for (int b = 0; b < levels; ++b) {
      for (int c = 0; c < levels; ++c) {
        auto sum = hn::Zero(d);
        for (size_t i = 0; i < kLevels; i += hn::Lanes(d)) {
          const auto by_d = hn::LoadU(d, counts + (a << 12 | b << 8 | c << 4) + i);
          uint32_t* ad = &pairs[2][a][i];
          hn::StoreU(hn::Add(hn::LoadU(d, ad), by_d), d, ad);
          sum = hn::Add(sum, by_d);
        }
        const uint32_t abc = hn::GetLane(hn::SumOfLanes(d, sum));
        pairs[0][a][b] += abc;
        pairs[1][a][c] += abc;
        pairs[3][b][c] += abc;
      }
    }
  }
  return pairs;
}

}  // namespace oreflow::features::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace oreflow::features {

HWY_EXPORT(count_quads);
HWY_EXPORT(sum_pairs);

void QuadCounts::add(const uint8_t* above, const uint8_t* below, int quads) {
  if (std::ssize(codes_) < quads) codes_.resize(quads);
  HWY_DYNAMIC_DISPATCH(count_quads)(above, below, quads, levels_, codes_.data(), counts_.data());
}

QuadCounts::Pairs QuadCounts::pairs() const {
  return HWY_DYNAMIC_DISPATCH(sum_pairs)(counts_.data(), levels_);
}

}  // namespace oreflow::features
#endif
