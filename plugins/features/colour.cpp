#include "colour.hpp"

#include <array>
#include <vector>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "colour.cpp"
#include <hwy/foreach_target.h>
// foreach_target.h comes first.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace oreflow::features::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

// Sums the three channels and the pixels themselves over as many whole vectors of a row as fit, and
// gives the column that it reached.
HWY_INLINE size_t add_pixels(const uint8_t* row, const uint8_t* mask, size_t width, cv::Vec4d& totals) {
  using Bytes = hn::ScalableTag<uint8_t>;
  const Bytes bytes;
  size_t x = 0;
  const hn::Repartition<uint64_t, Bytes> sums;
  auto sum0 = hn::Zero(sums), sum1 = sum0, sum2 = sum0, count = sum0;
  for (; x + hn::Lanes(bytes) <= width; x += hn::Lanes(bytes)) {
    hn::Vec<Bytes> channel0, channel1, channel2;
    hn::LoadInterleaved3(bytes, row + 3 * x, channel0, channel1, channel2);
    const auto outside = hn::Eq(hn::LoadU(bytes, mask + x), hn::Zero(bytes));
    sum0 = hn::Add(sum0, hn::SumsOf8(hn::IfThenZeroElse(outside, channel0)));
    sum1 = hn::Add(sum1, hn::SumsOf8(hn::IfThenZeroElse(outside, channel1)));
    sum2 = hn::Add(sum2, hn::SumsOf8(hn::IfThenZeroElse(outside, channel2)));
    count = hn::Add(count, hn::SumsOf8(hn::IfThenZeroElse(outside, hn::Set(bytes, 1))));
  }
  const auto total = [&](auto sum)
                         HWY_ATTR { return static_cast<double>(hn::GetLane(hn::SumOfLanes(sums, sum))); };
  totals += cv::Vec4d(total(sum0), total(sum1), total(sum2), total(count));
  return x;
}

cv::Vec4d sum_inside(const cv::Mat& picture, const cv::Mat& mask) {
  const size_t width = picture.cols;
  cv::Vec4d totals;
  for (int y = 0; y < picture.rows; ++y) {
    const uint8_t* row = picture.ptr(y);
    const uint8_t* inside = mask.ptr(y);
    for (size_t x = add_pixels(row, inside, width, totals); x < width; ++x)
      if (inside[x] != 0) totals += cv::Vec4d(row[3 * x], row[3 * x + 1], row[3 * x + 2], 1);
  }
  return totals;
}

// Down the columns first, which needs no sorting of the bytes into channels.
cv::Vec4d sum_all(const cv::Mat& picture) {
  constexpr int kRowsAtOnce = 256;  // their sum fits 16 bits
  const hn::ScalableTag<uint16_t> words;
  const hn::Rebind<uint8_t, decltype(words)> bytes;
  const size_t length = 3 * static_cast<size_t>(picture.cols);
  std::vector<uint16_t> storage;
  std::array<uint64_t, 3> totals{};
  for (int top = 0; top < picture.rows; top += kRowsAtOnce) {
    storage.assign(length, 0);
    uint16_t* columns = storage.data();
    for (int y = top; y < std::min(top + kRowsAtOnce, picture.rows); ++y) {
      const uint8_t* row = picture.ptr(y);
      size_t i = 0;
      HWY_UNROLL(4)
      for (; i + hn::Lanes(words) <= length; i += hn::Lanes(words))
        hn::StoreU(hn::Add(hn::LoadU(words, columns + i), hn::PromoteTo(words, hn::LoadU(bytes, row + i))),
                   words, columns + i);
      for (; i < length; ++i) columns[i] += row[i];
    }
    for (size_t i = 0; i < length; i += 3)
      for (size_t channel = 0; channel < 3; ++channel) totals[channel] += columns[i + channel];
  }
  return cv::Vec4d(totals[0], totals[1], totals[2], picture.total());
}

cv::Vec4d sum_pixels(const cv::Mat& picture, const cv::Mat& mask) {
  return mask.empty() ? sum_all(picture) : sum_inside(picture, mask);
}

}  // namespace oreflow::features::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace oreflow::features {

HWY_EXPORT(sum_pixels);

cv::Vec3d mean_colour(const cv::Mat& picture, const cv::Mat& mask) {
  const cv::Vec4d totals = HWY_DYNAMIC_DISPATCH(sum_pixels)(picture, mask);
  return {totals[0] / totals[3], totals[1] / totals[3], totals[2] / totals[3]};
}

}  // namespace oreflow::features
#endif
