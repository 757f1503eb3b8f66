#include "block_match.hpp"

#include <algorithm>
#include <array>
#include <climits>
#include <cmath>
#include <opencv2/core/utility.hpp>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "block_match.cpp"
#include <hwy/foreach_target.h>
// foreach_target.h comes first.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace oreflow::features::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

BlockSearch search(const cv::Mat& before, const cv::Mat& after, cv::Point corner, cv::Rect shifts) {
  // With the rows of a block laid end to end, one vector spans several of them.
  constexpr int kArea = kBlockSide * kBlockSide;
  const auto pack = [](const cv::Mat& picture, cv::Point from, int rows, uint8_t* packed) {
    const uint8_t* row = picture.ptr(from.y) + from.x;
    const size_t step = picture.step;
    for (int y = 0; y < rows; ++y, row += step, packed += kBlockSide) hwy::CopyBytes<kBlockSide>(row, packed);
  };
  HWY_ALIGN std::array<uint8_t, kArea> block;
  cv::AutoBuffer<uint8_t> strip(static_cast<size_t>(shifts.height + kBlockSide) * kBlockSide);
  pack(before, corner, kBlockSide, block.data());

  const hn::CappedTag<uint8_t, kArea> bytes;
  const hn::Repartition<uint64_t, decltype(bytes)> sums;
  BlockSearch best{{}, INT_MAX, 0};
  int total = 0;
  for (int dx = shifts.x; dx < shifts.br().x; ++dx) {
    pack(after, corner + cv::Point(dx, shifts.y), shifts.height + kBlockSide - 1, strip.data());
    const uint8_t* candidate = strip.data();
    for (int dy = shifts.y; dy < shifts.br().y; ++dy, candidate += kBlockSide) {
      auto sum = hn::Zero(sums);
      HWY_UNROLL(8)
      for (size_t i = 0; i < kArea; i += hn::Lanes(bytes)) {
        const auto a = hn::Load(bytes, block.data() + i);
        const auto b = hn::LoadU(bytes, candidate + i);
        sum = hn::Add(sum, hn::SumsOf8(hn::Or(hn::SaturatedSub(a, b), hn::SaturatedSub(b, a))));
      }
      const auto cost = static_cast<int>(hn::GetLane(hn::SumOfLanes(sums, sum)));
      total += cost;
      if (cost < best.cost) best = {{dx, dy}, cost, 0};
    }
  }
  best.mean_cost = static_cast<double>(total) / shifts.area();
  return best;
}

using Floats = hn::CappedTag<float, 8>;

// Centred on mid-grey, which keeps the sums of squares within a float's precision.
HWY_INLINE auto load_pixels(const uint8_t* pixels) {
  const hn::Rebind<int32_t, Floats> ints;
  const auto wide = hn::PromoteTo(ints, hn::LoadU(hn::Rebind<uint8_t, Floats>(), pixels));
  return hn::ConvertTo(Floats(), hn::Sub(wide, hn::Set(ints, 128)));
}

HWY_INLINE double total(hn::Vec<Floats> sum) { return hn::GetLane(hn::SumOfLanes(Floats(), sum)); }

constexpr int kPatchArea = kPatchSide * kPatchSide;

// A patch and its central differences.
struct Patch {
  HWY_ALIGN std::array<float, kPatchArea> value, dx, dy;
  double mean = 0, mean_dx = 0, mean_dy = 0;
};

// Sums of the centred products of some pixels with themselves and with a Patch.
struct Products {
  double self, value, dx, dy;
};

// `pixels(x, y)` gives a vector of pixels from column x of row y; it is called down one column after another.
template <class Pixels>
HWY_INLINE Products multiply(const Patch& patch, Pixels pixels) {
  const Floats d;
  auto sum = hn::Zero(d), self = sum, value = sum, dx = sum, dy = sum;
  for (size_t x = 0; x < kPatchSide; x += hn::Lanes(d)) {
    for (size_t y = 0; y < kPatchSide; ++y) {
      const auto pixel = pixels(x, y);
      const size_t i = y * kPatchSide + x;
      sum = hn::Add(sum, pixel);
      self = hn::MulAdd(pixel, pixel, self);
      value = hn::MulAdd(pixel, hn::Load(d, &patch.value[i]), value);
      dx = hn::MulAdd(pixel, hn::Load(d, &patch.dx[i]), dx);
      dy = hn::MulAdd(pixel, hn::Load(d, &patch.dy[i]), dy);
    }
  }
  const double all = total(sum);
  return {total(self) - all * all / kPatchArea, total(value) - all * patch.mean,
          total(dx) - all * patch.mean_dx, total(dy) - all * patch.mean_dy};
}

HWY_INLINE Products multiply_plane(const Patch& patch, const std::array<float, kPatchArea>& plane) {
  return multiply(
      patch, [&](size_t x, size_t y) HWY_ATTR { return hn::Load(Floats(), &plane[y * kPatchSide + x]); });
}

// With the patch of `picture` whose corner is at a fractional position, interpolated bilinearly.
HWY_INLINE Products multiply_at(const Patch& patch, const cv::Mat& picture, cv::Point2f corner) {
  const cv::Point whole(cvFloor(corner.x), cvFloor(corner.y));
  const auto right = hn::Set(Floats(), corner.x - static_cast<float>(whole.x));
  const auto down = hn::Set(Floats(), corner.y - static_cast<float>(whole.y));
  const uint8_t* origin = picture.ptr(whole.y) + whole.x;
  const size_t step = picture.step;
  const auto along_row = [&](const uint8_t* pixels) HWY_ATTR {
    const auto left = load_pixels(pixels);
    return hn::MulAdd(hn::Sub(load_pixels(pixels + 1), left), right, left);
  };
  auto below = hn::Zero(Floats());
  return multiply(patch, [&](size_t x, size_t y) HWY_ATTR {
    const auto above = y == 0 ? along_row(origin + x) : below;
    below = along_row(origin + (y + 1) * step + x);
    return hn::MulAdd(hn::Sub(below, above), down, above);
  });
}

HWY_INLINE void read_patch(const cv::Mat& picture, cv::Point corner, Patch& patch) {
  const Floats d;
  const auto half = hn::Set(d, 0.5F);
  const size_t step = picture.step;
  auto sum = hn::Zero(d), sum_dx = sum, sum_dy = sum;
  for (size_t x = 0; x < kPatchSide; x += hn::Lanes(d)) {
    const uint8_t* pixels = picture.ptr(corner.y) + corner.x + x;
    auto above = load_pixels(pixels - step);
    auto value = load_pixels(pixels);
    for (size_t i = x; i < kPatchArea; i += kPatchSide, pixels += step) {
      const auto below = load_pixels(pixels + step);
      const auto dx = hn::Mul(hn::Sub(load_pixels(pixels + 1), load_pixels(pixels - 1)), half);
      const auto dy = hn::Mul(hn::Sub(below, above), half);
      hn::Store(value, d, &patch.value[i]);
      hn::Store(dx, d, &patch.dx[i]);
      hn::Store(dy, d, &patch.dy[i]);
      sum = hn::Add(sum, value);
      sum_dx = hn::Add(sum_dx, dx);
      sum_dy = hn::Add(sum_dy, dy);
      above = value;
      value = below;
    }
  }
  patch.mean = total(sum) / kPatchArea;
  patch.mean_dx = total(sum_dx) / kPatchArea;
  patch.mean_dy = total(sum_dy) / kPatchArea;
}

PatchAlignment align(const cv::Mat& before, const cv::Mat& after, cv::Point centre, cv::Point2f guess,
                     float tolerance, int max_steps) {
  constexpr int kReach = 2;  // how far from the guess the answer may lie
  PatchAlignment result{guess};
  // Slide the patch inward until both of its ends fit, with room for derivatives and for the steps.
  const cv::Rect corners(1, 1, before.cols - kPatchSide - 1, before.rows - kPatchSide - 1);
  const cv::Point whole(cvFloor(guess.x), cvFloor(guess.y));
  const cv::Rect fitting =
      corners & (cv::Rect(kReach, kReach, corners.width - 2 * kReach, corners.height - 2 * kReach) - whole);
  if (corners.width <= 2 * kReach || corners.height <= 2 * kReach || fitting.empty()) return result;
  const cv::Point corner(std::clamp(centre.x - kPatchSide / 2, fitting.x, fitting.br().x - 1),
                         std::clamp(centre.y - kPatchSide / 2, fitting.y, fitting.br().y - 1));

  Patch patch;
  read_patch(before, corner, patch);
  const Products by_dx = multiply_plane(patch, patch.dx);
  const Products by_dy = multiply_plane(patch, patch.dy);
  const double variance = multiply_plane(patch, patch.value).self;
  const double determinant = by_dx.dx * by_dy.dy - by_dx.dy * by_dx.dy;
  if (variance < 1 || determinant < 1) return result;

  cv::Point2f shift = guess;
  for (int step = 0; step < max_steps; ++step) {
    const Products seen = multiply_at(patch, after, cv::Point2f(corner) + shift);
    if (seen.self < 1) break;
    const auto correlation = static_cast<float>(seen.value / std::sqrt(seen.self * variance));
    if (step == 0) result.correlation = correlation;
    const double gain = std::sqrt(variance / seen.self);
    const double error_x = gain * seen.dx - by_dx.value;
    const double error_y = gain * seen.dy - by_dy.value;
    const cv::Point2f change(
        cv::Point2d(by_dy.dy * error_x - by_dx.dy * error_y, by_dx.dx * error_y - by_dx.dy * error_x) /
        determinant);
    shift -= change;
    if (std::max(std::abs(shift.x - guess.x), std::abs(shift.y - guess.y)) >= kReach) break;
    if (change.dot(change) < tolerance * tolerance) return {shift, correlation, true};
  }
  return result;
}

}  // namespace oreflow::features::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace oreflow::features {

HWY_EXPORT(search);
HWY_EXPORT(align);

BlockSearch search_block(const cv::Mat& before, const cv::Mat& after, cv::Point corner, cv::Rect shifts) {
  return HWY_DYNAMIC_DISPATCH(search)(before, after, corner, shifts);
}

PatchAlignment align_patch(const cv::Mat& before, const cv::Mat& after, cv::Point centre, cv::Point2f guess,
                           float tolerance, int max_steps) {
  return HWY_DYNAMIC_DISPATCH(align)(before, after, centre, guess, tolerance, max_steps);
}

}  // namespace oreflow::features
#endif
