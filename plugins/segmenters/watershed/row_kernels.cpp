#include "watershed/row_kernels.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "watershed/row_kernels.cpp"
#include <hwy/foreach_target.h>
// foreach_target.h comes first.
#include <hwy/cache_control.h>

#include "watershed/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace oreflow::watershed::HWY_NAMESPACE {

// Two neighbours in each lane.
HWY_INLINE auto load_pairs(const std::int16_t* values) {
  return hn::LoadU(kInts, reinterpret_cast<const std::int32_t*>(values));
}
HWY_INLINE auto low_halves(hn::Vec<decltype(kInts)> pairs) { return pairs & hn::Set(kInts, 0xFFFF); }

void smooth_row(const std::uint8_t* gray, std::int16_t* upper, const std::int16_t* middle, int width,
                std::int16_t* smooth) {
  const hn::Rebind<std::uint8_t, decltype(kShorts)> bytes;
  const auto load = [&](int at) HWY_ATTR { return hn::PromoteTo(kShorts, hn::LoadU(bytes, gray + at)); };
  for (int x = 0; x < width; x += hn::Lanes(kShorts)) {
    const auto lower = load(x - 1) + hn::ShiftLeft<1>(load(x)) + load(x + 1);
    hn::StoreU(hn::LoadU(kShorts, upper + x) + hn::ShiftLeft<1>(hn::LoadU(kShorts, middle + x)) + lower,
               kShorts, smooth + x);
    hn::StoreU(lower, kShorts, upper + x);
  }
}

void cell_row(const std::int16_t* smooth, int stride, int cells, std::int16_t* scratch, std::int16_t* level) {
  const auto weigh = [](auto outer, auto inner) HWY_ATTR { return outer + inner + inner + inner; };
  const auto load = [&](int at) HWY_ATTR { return hn::LoadU(kShorts, smooth + at); };
  scratch[-1] = weigh(smooth[-1 - stride] + smooth[-1 + 2 * stride], smooth[-1] + smooth[-1 + stride]);
  for (int x = 0; x <= 2 * cells; x += hn::Lanes(kShorts))
    hn::StoreU(weigh(load(x - stride) + load(x + 2 * stride), load(x) + load(x + stride)), kShorts,
               scratch + x);

  const hn::RebindToFloat<decltype(kInts)> floats;
  const auto gain = hn::Set(floats, 1.F * kLevelGain * kLevelGain / (64 * kSmoothGain));
  for (int x = 0; x < cells; x += hn::Lanes(kInts)) {
    const auto left = load_pairs(scratch + 2 * x - 1);
    const auto right = load_pairs(scratch + 2 * x + 1);
    const auto sum =
        weigh(low_halves(left) + hn::ShiftRight<16>(right), hn::ShiftRight<16>(left) + low_halves(right));
    const auto root = hn::ConvertTo(kInts, hn::Sqrt(hn::ConvertTo(floats, sum) * gain));
    hn::StoreU(hn::DemoteTo(kShortPerInt, root), kShortPerInt, level + x);
  }
}

// By averages, since a sum would need more than 16 bits.
HWY_INLINE void blur_along(const std::int16_t* values, int step, int width, std::int16_t* blurred) {
  const auto load = [&](int at) HWY_ATTR { return hn::BitCast(kLabels, hn::LoadU(kShorts, values + at)); };
  for (int x = 0; x < width; x += hn::Lanes(kShorts)) {
    const auto centre = load(x);
    const auto far = hn::AverageRound(load(x - 2 * step), load(x + 2 * step));
    const auto near = hn::AverageRound(load(x - step), load(x + step));
    const auto mean = hn::AverageRound(near, hn::AverageRound(centre, hn::AverageRound(centre, far)));
    hn::StoreU(hn::BitCast(kShorts, mean), kShorts, blurred + x);
  }
}

void blur_row(const std::int16_t* level, int stride, int width, std::int16_t* scratch,
              std::int16_t* blurred) {
  blur_along(level, stride, width + 2, scratch);
  scratch[-2] = scratch[-1] = scratch[0];
  blur_along(scratch, 1, width, blurred);
}

void every_other(const std::int16_t* values, int kept, std::int16_t* result) {
  for (int x = 0; x < kept; x += hn::Lanes(kInts))
    hn::StoreU(hn::DemoteTo(kShortPerInt, low_halves(load_pairs(values + 2 * x))), kShortPerInt, result + x);
}

void uphill_row(const std::int16_t* level, int stride, int width, std::int16_t* steps,
                std::uint64_t* summits) {
  const auto root_half = hn::Set(kShorts, 23170);  // of 2^15
  for (int x = 0; x < width; x += hn::Lanes(kShorts)) {
    const auto here = hn::LoadU(kShorts, level + x);
    auto steepest = hn::Zero(kShorts);
    auto best = hn::Zero(kShorts);
    const auto consider = [&](int step, bool diagonal, bool earlier) HWY_ATTR {
      const auto rise = hn::LoadU(kShorts, level + x + step) - here;
      const auto slope = diagonal ? hn::MulFixedPoint15(rise, root_half) : rise;
      const auto there = hn::Set(kShorts, step);
      best = earlier ? hn::IfThenElse(steepest > slope, best, there)
                     : hn::IfThenElse(slope > steepest, there, best);
      steepest = hn::Max(steepest, slope);
    };
    consider(stride - 1, true, false);
    consider(stride + 1, true, false);
    consider(stride, false, false);
    consider(1, false, false);
    consider(-stride - 1, true, true);
    consider(-stride + 1, true, true);
    consider(-1, false, true);
    consider(-stride, false, true);
    hn::StoreU(best, kShorts, steps + x);
  }
  mark(kShorts, width, summits,
       [&](int x) HWY_ATTR { return hn::LoadU(kShorts, steps + x) == hn::Zero(kShorts); });
}

void link_row(const std::int16_t* steps, int first, int width, std::int32_t* links) {
  auto own = hn::Iota(kInts, 0) + hn::Set(kInts, first);
  for (int x = 0; x < width; x += hn::Lanes(kInts), own += hn::Set(kInts, hn::Lanes(kInts)))
    hn::StoreU(own + hn::PromoteTo(kInts, hn::LoadU(kShortPerInt, steps + x)), kInts, links + x);
}

void claim_row(std::int32_t* cells, int count, std::int32_t basin) {
  for (int x = 0; x < count; x += hn::Lanes(kInts)) {
    const auto old = hn::LoadU(kInts, cells + x);
    const auto taken = hn::And(old < hn::Zero(kInts), hn::FirstN(kInts, count - x));
    hn::StoreU(hn::IfThenElse(taken, hn::Set(kInts, basin), old), kInts, cells + x);
  }
}

void add_to_columns(const std::int16_t* level, int width, std::int32_t* sums) {
  for (int x = 0; x < width; x += hn::Lanes(kInts))
    hn::StoreU(hn::LoadU(kInts, sums + x) + hn::PromoteTo(kInts, hn::LoadU(kShortPerInt, level + x)), kInts,
               sums + x);
}

void mark_changes(const std::int32_t* first, const std::int32_t* second, int width, std::uint64_t* bits) {
  mark(kInts, width, bits,
       [&](int x) HWY_ATTR { return hn::LoadU(kInts, first + x) != hn::LoadU(kInts, second + x); });
}

void widen_row(const std::int32_t* cells, int count, std::uint16_t* low, std::int16_t* high) {
  const hn::RebindToUnsigned<decltype(kInts)> words;
  const auto store_twice = [&](auto halves, void* pixels) HWY_ATTR {
    hn::StoreU(halves | hn::ShiftLeft<16>(halves), words, static_cast<std::uint32_t*>(pixels));
  };
  for (int x = 0; x < count; x += hn::Lanes(kInts)) {
    const auto both = hn::LoadU(kInts, cells + x);
    store_twice(hn::BitCast(words, low_halves(both)), low + 2 * x);
    store_twice(hn::ShiftRight<16>(hn::BitCast(words, both)), high + 2 * x);
  }
}

// The margin repeats the picture's edge, so no label is ever taken from outside.
void climb_row(const std::uint16_t* labels_below, SidewaysRows rows, const std::int16_t* smooth, int stride,
               int width, std::uint16_t* labels) {
  const auto brightest = [](const std::int16_t* own, int step, auto before, auto middle,
                            auto after) HWY_ATTR {
    const auto first = hn::LoadU(kShorts, own - step);
    const auto last = hn::LoadU(kShorts, own + step);
    return hn::IfThenElse(hn::RebindMask(kLabels, hn::Max(first, last) > hn::LoadU(kShorts, own)),
                          hn::IfThenElse(hn::RebindMask(kLabels, last > first), after, before), middle);
  };
  for (int x = 0; x < width; x += hn::Lanes(kShorts)) {
    const auto load = [&](const std::uint16_t* row) HWY_ATTR { return hn::LoadU(kLabels, row + x); };
    hwy::Prefetch(smooth + 3 * stride + x);
    const auto below =
        brightest(smooth + stride + x, 1, load(labels_below - 1), load(labels_below), load(labels_below + 1));
    const auto climbed = brightest(smooth + x, stride, load(rows.above), load(rows.here), below);
    hn::StoreU(below, kLabels, rows.below + x);
    hn::StoreU(climbed, kLabels, labels + x);
  }
}

void trim_row(const std::int16_t* smooth, const std::int16_t* cut, int width, std::uint16_t* labels) {
  for (int x = 0; x < width; x += hn::Lanes(kShorts)) {
    const auto dark = hn::RebindMask(kLabels, hn::LoadU(kShorts, smooth + x) < hn::LoadU(kShorts, cut + x));
    hn::StoreU(hn::IfThenZeroElse(dark, hn::LoadU(kLabels, labels + x)), kLabels, labels + x);
  }
}

}  // namespace oreflow::watershed::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace oreflow::watershed {

HWY_EXPORT(smooth_row);
void smooth_row(const std::uint8_t* gray, std::int16_t* upper, const std::int16_t* middle, int width,
                std::int16_t* smooth) {
  HWY_DYNAMIC_DISPATCH(smooth_row)(gray, upper, middle, width, smooth);
}

HWY_EXPORT(cell_row);
void cell_row(const std::int16_t* smooth, int stride, int cells, std::int16_t* scratch, std::int16_t* level) {
  HWY_DYNAMIC_DISPATCH(cell_row)(smooth, stride, cells, scratch, level);
}

HWY_EXPORT(blur_row);
void blur_row(const std::int16_t* level, int stride, int width, std::int16_t* scratch,
              std::int16_t* blurred) {
  HWY_DYNAMIC_DISPATCH(blur_row)(level, stride, width, scratch, blurred);
}

HWY_EXPORT(every_other);
void every_other(const std::int16_t* values, int kept, std::int16_t* result) {
  HWY_DYNAMIC_DISPATCH(every_other)(values, kept, result);
}

HWY_EXPORT(uphill_row);
void uphill_row(const std::int16_t* level, int stride, int width, std::int16_t* steps,
                std::uint64_t* summits) {
  HWY_DYNAMIC_DISPATCH(uphill_row)(level, stride, width, steps, summits);
}

HWY_EXPORT(link_row);
void link_row(const std::int16_t* steps, int first, int width, std::int32_t* links) {
  HWY_DYNAMIC_DISPATCH(link_row)(steps, first, width, links);
}

HWY_EXPORT(claim_row);
void claim_row(std::int32_t* cells, int count, std::int32_t basin) {
  HWY_DYNAMIC_DISPATCH(claim_row)(cells, count, basin);
}

HWY_EXPORT(add_to_columns);
void add_to_columns(const std::int16_t* level, int width, std::int32_t* sums) {
  HWY_DYNAMIC_DISPATCH(add_to_columns)(level, width, sums);
}

HWY_EXPORT(mark_changes);
void mark_changes(const std::int32_t* first, const std::int32_t* second, int width, std::uint64_t* bits) {
  HWY_DYNAMIC_DISPATCH(mark_changes)(first, second, width, bits);
}

HWY_EXPORT(widen_row);
void widen_row(const std::int32_t* cells, int count, std::uint16_t* low, std::int16_t* high) {
  HWY_DYNAMIC_DISPATCH(widen_row)(cells, count, low, high);
}

HWY_EXPORT(climb_row);
void climb_row(const std::uint16_t* labels_below, SidewaysRows rows, const std::int16_t* smooth, int stride,
               int width, std::uint16_t* labels) {
  HWY_DYNAMIC_DISPATCH(climb_row)(labels_below, rows, smooth, stride, width, labels);
}

HWY_EXPORT(trim_row);
void trim_row(const std::int16_t* smooth, const std::int16_t* cut, int width, std::uint16_t* labels) {
  HWY_DYNAMIC_DISPATCH(trim_row)(smooth, cut, width, labels);
}

}  // namespace oreflow::watershed
#endif
