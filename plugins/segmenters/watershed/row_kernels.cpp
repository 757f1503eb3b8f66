#include "watershed/row_kernels.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "watershed/row_kernels.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace oreflow::watershed::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

// Capped, so that no vector reaches past a plane's overrun.
constexpr hn::CappedTag<float, 16> kFloats;
constexpr hn::RebindToSigned<decltype(kFloats)> kInts;
constexpr hn::CappedTag<std::int16_t, 32> kShorts;
constexpr hn::RebindToUnsigned<decltype(kShorts)> kLabels;

void smooth_row(const std::uint8_t* gray, int stride, int width, std::int16_t* smooth) {
  const hn::Rebind<std::uint8_t, decltype(kShorts)> bytes;
  const auto load = [&](int at) HWY_ATTR { return hn::PromoteTo(kShorts, hn::LoadU(bytes, gray + at)); };
  const auto across = [&](int at)
                          HWY_ATTR { return load(at - 1) + hn::ShiftLeft<1>(load(at)) + load(at + 1); };
  for (int x = 0; x < width; x += hn::Lanes(kShorts))
    hn::StoreU(across(x - stride) + hn::ShiftLeft<1>(across(x)) + across(x + stride), kShorts, smooth + x);
}

void cell_row(const std::int16_t* smooth, int stride, int cells, float* level) {
  // A 32-bit lane holds two neighbours, whose sums down a column stay within 15 bits each.
  const auto pair = [&](int at) HWY_ATTR {
    return hn::LoadU(kInts, reinterpret_cast<const std::int32_t*>(smooth + at));
  };
  const auto weigh = [](auto outer, auto inner) HWY_ATTR { return outer + inner + inner + inner; };
  const auto down = [&](int at) HWY_ATTR {
    return weigh(pair(at - stride) + pair(at + 2 * stride), pair(at) + pair(at + stride));
  };
  const auto low = hn::Set(kInts, 0xFFFF);
  for (int x = 0; x < cells; x += hn::Lanes(kInts)) {
    const auto left = down(2 * x - 1);
    const auto right = down(2 * x + 1);
    const auto sum =
        weigh((left & low) + hn::ShiftRight<16>(right), hn::ShiftRight<16>(left) + (right & low));
    const auto gray = hn::ConvertTo(kFloats, sum) * hn::Set(kFloats, 1.F / (64 * kSmoothGain));
    hn::StoreU(hn::Sqrt(gray), kFloats, level + x);
  }
}

void blur_row(const float* values, int step, int width, float* blurred) {
  const auto load = [&](int at) HWY_ATTR { return hn::LoadU(kFloats, values + at); };
  for (int x = 0; x < width; x += hn::Lanes(kFloats))
    hn::StoreU((load(x - 2 * step) + load(x + 2 * step)) * hn::Set(kFloats, 1.F / 16) +
                   (load(x - step) + load(x + step)) * hn::Set(kFloats, 4.F / 16) +
                   load(x) * hn::Set(kFloats, 6.F / 16),
               kFloats, blurred + x);
}

void every_other(const float* values, int kept, float* result) {
  for (int x = 0; x < kept; x += hn::Lanes(kFloats)) {
    auto even = hn::Zero(kFloats);
    auto odd = even;
    hn::LoadInterleaved2(kFloats, values + 2 * x, even, odd);
    hn::StoreU(even, kFloats, result + x);
  }
}

void uphill_row(const float* level, int stride, int first, int width, std::int32_t* uphill) {
  const auto diagonal = hn::Set(kFloats, 0.7071F);
  for (int x = 0; x < width; x += hn::Lanes(kFloats)) {
    const auto here = hn::LoadU(kFloats, level + x);
    auto steepest = hn::Zero(kFloats);
    auto best = hn::Zero(kInts);
    const auto rise = [&](int step) HWY_ATTR { return hn::LoadU(kFloats, level + x + step) - here; };
    const auto consider = [&](int step, auto slope, bool earlier) HWY_ATTR {
      const auto better = earlier ? slope >= steepest : slope > steepest;
      best = hn::IfThenElse(hn::RebindMask(kInts, better), hn::Set(kInts, step), best);
      steepest = hn::Max(steepest, slope);
    };
    consider(stride - 1, rise(stride - 1) * diagonal, false);
    consider(stride + 1, rise(stride + 1) * diagonal, false);
    consider(stride, rise(stride), false);
    consider(1, rise(1), false);
    consider(-stride - 1, rise(-stride - 1) * diagonal, true);
    consider(-stride + 1, rise(-stride + 1) * diagonal, true);
    consider(-1, rise(-1), true);
    consider(-stride, rise(-stride), true);
    hn::StoreU(hn::Not(best + hn::Iota(kInts, 0) + hn::Set(kInts, first + x)), kInts, uphill + x);
  }
}

void climb_row(LabelRows rows, const std::int16_t* smooth, int stride, int width, std::uint16_t* labels) {
  for (int x = 0; x < width; x += hn::Lanes(kShorts)) {
    const auto own = hn::LoadU(kShorts, smooth + x);
    const auto brightest = [&](int step, auto before, auto middle, auto after) HWY_ATTR {
      const auto first = hn::LoadU(kShorts, smooth + x - step);
      const auto last = hn::LoadU(kShorts, smooth + x + step);
      return hn::IfThenElse(hn::RebindMask(kLabels, hn::Max(first, last) > own),
                            hn::IfThenElse(hn::RebindMask(kLabels, last > first), after, before), middle);
    };
    const auto sideways = [&](const std::uint16_t* row) HWY_ATTR {
      return brightest(1, hn::LoadU(kLabels, row + x - 1), hn::LoadU(kLabels, row + x),
                       hn::LoadU(kLabels, row + x + 1));
    };
    hn::StoreU(brightest(stride, sideways(rows.above), sideways(rows.here), sideways(rows.below)), kLabels,
               labels + x);
  }
}

void trim_row(const std::int16_t* smooth, const std::int16_t* cut, int width, std::uint16_t* labels) {
  for (int x = 0; x < width; x += hn::Lanes(kShorts)) {
    const auto dark = hn::RebindMask(kLabels, hn::LoadU(kShorts, smooth + x) < hn::LoadU(kShorts, cut + x));
    hn::StoreU(hn::IfThenZeroElse(dark, hn::LoadU(kLabels, labels + x)), kLabels, labels + x);
  }
}

template <class Tag, class T>
void mark_changes(Tag tag, const T* first, const T* second, int width, std::uint64_t* bits) {
  for (int x = 0; x < width; x += 64) {
    std::uint64_t word = 0;
    HWY_UNROLL(8)
    for (int bit = 0; bit < 64; bit += hn::Lanes(tag)) {
      std::uint64_t part = 0;
      hn::StoreMaskBits(tag, hn::LoadU(tag, first + x + bit) == hn::LoadU(tag, second + x + bit),
                        reinterpret_cast<std::uint8_t*>(&part));
      word |= part << bit;
    }
    bits[x / 64] = width - x < 64 ? ~word & ((std::uint64_t{1} << (width - x)) - 1) : ~word;
  }
}

void mark_changes_16(const std::uint16_t* first, const std::uint16_t* second, int width,
                     std::uint64_t* bits) {
  mark_changes(kLabels, first, second, width, bits);
}

void mark_changes_32(const std::int32_t* first, const std::int32_t* second, int width, std::uint64_t* bits) {
  mark_changes(kInts, first, second, width, bits);
}

}  // namespace oreflow::watershed::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace oreflow::watershed {

HWY_EXPORT(smooth_row);
void smooth_row(const std::uint8_t* gray, int stride, int width, std::int16_t* smooth) {
  HWY_DYNAMIC_DISPATCH(smooth_row)(gray, stride, width, smooth);
}

HWY_EXPORT(cell_row);
void cell_row(const std::int16_t* smooth, int stride, int cells, float* level) {
  HWY_DYNAMIC_DISPATCH(cell_row)(smooth, stride, cells, level);
}

HWY_EXPORT(blur_row);
void blur_row(const float* values, int step, int width, float* blurred) {
  HWY_DYNAMIC_DISPATCH(blur_row)(values, step, width, blurred);
}

HWY_EXPORT(every_other);
void every_other(const float* values, int kept, float* result) {
  HWY_DYNAMIC_DISPATCH(every_other)(values, kept, result);
}

HWY_EXPORT(uphill_row);
void uphill_row(const float* level, int stride, int first, int width, std::int32_t* uphill) {
  HWY_DYNAMIC_DISPATCH(uphill_row)(level, stride, first, width, uphill);
}

HWY_EXPORT(climb_row);
void climb_row(LabelRows rows, const std::int16_t* smooth, int stride, int width, std::uint16_t* labels) {
  HWY_DYNAMIC_DISPATCH(climb_row)(rows, smooth, stride, width, labels);
}

HWY_EXPORT(trim_row);
void trim_row(const std::int16_t* smooth, const std::int16_t* cut, int width, std::uint16_t* labels) {
  HWY_DYNAMIC_DISPATCH(trim_row)(smooth, cut, width, labels);
}

HWY_EXPORT(mark_changes_16);
void mark_changes(const std::uint16_t* first, const std::uint16_t* second, int width, std::uint64_t* bits) {
  HWY_DYNAMIC_DISPATCH(mark_changes_16)(first, second, width, bits);
}

HWY_EXPORT(mark_changes_32);
void mark_changes(const std::int32_t* first, const std::int32_t* second, int width, std::uint64_t* bits) {
  HWY_DYNAMIC_DISPATCH(mark_changes_32)(first, second, width, bits);
}

}  // namespace oreflow::watershed
#endif
