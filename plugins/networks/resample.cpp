#include "resample.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <vector>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "resample.cpp"
#include <hwy/foreach_target.h>
// foreach_target.h comes first.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace oreflow::networks::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

constexpr int kWeightBits = 22;

template <class Sums>
HWY_INLINE void blend_at(Sums sums, const uint8_t* rows, size_t step, const std::vector<int32_t>& weights,
                         uint8_t* blend) {
  const hn::Rebind<uint8_t, Sums> bytes;
  auto sum = hn::Set(sums, 1 << (kWeightBits - 1));
  for (const int32_t weight : weights) {
    sum = hn::Add(sum, hn::Mul(hn::PromoteTo(sums, hn::LoadU(bytes, rows)), hn::Set(sums, weight)));
    rows += step;
  }
  hn::StoreU(hn::DemoteTo(bytes, hn::ShiftRight<kWeightBits>(sum)), bytes, blend);
}

void blend_rows(const uint8_t* rows, size_t step, size_t width, const std::vector<int32_t>& weights,
                uint8_t* blend) {
  const hn::ScalableTag<int32_t> sums;
  size_t x = 0;
  for (; x + hn::Lanes(sums) <= width; x += hn::Lanes(sums))
    blend_at(sums, rows + x, step, weights, blend + x);
  for (; x < width; ++x) blend_at(hn::CappedTag<int32_t, 1>(), rows + x, step, weights, blend + x);
}

}  // namespace oreflow::networks::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace oreflow::networks {
namespace {

HWY_EXPORT(blend_rows);

// The source rows or columns that make one of the result.
struct Taps {
  int first;
  std::vector<int32_t> weights;

  int end() const { return first + static_cast<int>(weights.size()); }
};

double filter(double x, Interpolation interpolation) {
  x = std::abs(x);
  if (interpolation == Interpolation::bilinear) return std::max(1 - x, 0.0);
  constexpr double kA = -0.5;  // Keys (1981)
  if (x < 1) return ((kA + 2) * x - (kA + 3)) * x * x + 1;
  return x < 2 ? (((x - 5) * x + 8) * x - 4) * kA : 0;
}

std::vector<Taps> taps_for(int from, int to, cv::Range wanted, Interpolation interpolation) {
  const double scale = static_cast<double>(from) / to;
  const double stretch = std::max(scale, 1.0);
  const double reach = stretch * (interpolation == Interpolation::bicubic ? 2 : 1);
  std::vector<Taps> all;
  for (int i = wanted.start; i < wanted.end; ++i) {
    const double centre = (i + 0.5) * scale;
    Taps& taps = all.emplace_back(Taps{std::max(static_cast<int>(std::floor(centre - reach + 0.5)), 0)});
    const int end = std::min(static_cast<int>(std::floor(centre + reach + 0.5)), from);
    std::vector<double> weights;
    for (int j = taps.first; j < end; ++j)
      weights.push_back(filter((j - centre + 0.5) / stretch, interpolation));
    const double total = std::accumulate(weights.begin(), weights.end(), 0.0);
    for (const double weight : weights)
      taps.weights.push_back(std::lround(std::ldexp(weight / total, HWY_NAMESPACE::kWeightBits)));
  }
  return all;
}

// `rows` begins with the first row that the taps reach.
cv::Mat blended(const cv::Mat& rows, const std::vector<Taps>& taps) {
  cv::Mat result(static_cast<int>(taps.size()), rows.cols, rows.type());
  const auto blend = HWY_DYNAMIC_DISPATCH(blend_rows);
  for (int y = 0; y < result.rows; ++y)
    blend(rows.ptr(taps[y].first - taps[0].first), rows.step, rows.cols * rows.elemSize(), taps[y].weights,
          result.ptr(y));
  return result;
}

}  // namespace

cv::Mat resample(const cv::Mat& picture, cv::Size size, cv::Rect window, Interpolation interpolation) {
  const auto across = taps_for(picture.cols, size.width, {window.x, window.br().x}, interpolation);
  const auto down = taps_for(picture.rows, size.height, {window.y, window.br().y}, interpolation);
  const cv::Mat reached =
      picture(cv::Range(down[0].first, down.back().end()), cv::Range(across[0].first, across.back().end()));
  return blended(blended(reached.t(), across).t(), down);
}

}  // namespace oreflow::networks
#endif
