#include "box_mean.hpp"

#include <algorithm>
#include <opencv2/core.hpp>
#include <vector>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "box_mean.cpp"
#include <hwy/foreach_target.h>
// foreach_target.h comes first.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace oreflow::features::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

// `padded` has room for the square, and for a whole vector, beyond the last column.
template <int kSide>
void fill_means(const cv::Mat& padded, cv::Mat& means) {
  const hn::CappedTag<uint16_t, 32> words;
  const hn::RebindToSigned<decltype(words)> shorts;
  const hn::Rebind<uint8_t, decltype(words)> bytes;
  constexpr int kArea = kSide * kSide;
  const auto per_area = hn::Set(words, ((1 << 19) + kArea - 1) / kArea);  // exact for every sum
  const int width = means.cols;
  const size_t step = padded.step;
  std::vector<uint16_t> column_sums(padded.cols);
  std::vector<uint8_t> mean_row(padded.cols);
  uint16_t* columns = column_sums.data();
  uint8_t* row = mean_row.data();
  for (int y = 0; y < means.rows; ++y) {
    const uint8_t* top = padded.ptr(y);
    for (int x = 0; x < width + kSide - 1; x += hn::Lanes(words)) {
      auto sum = hn::Zero(words);
      HWY_UNROLL(7)
      for (int i = 0; i < kSide; ++i) sum += hn::PromoteTo(words, hn::LoadU(bytes, top + i * step + x));
      hn::StoreU(sum, words, columns + x);
    }
    for (int x = 0; x < width; x += hn::Lanes(words)) {
      auto sum = hn::Set(words, kArea / 2);
      HWY_UNROLL(7)
      for (int i = 0; i < kSide; ++i) sum += hn::LoadU(words, columns + x + i);
      const auto mean = hn::ShiftRight<3>(hn::MulHigh(sum, per_area));
      hn::StoreU(hn::DemoteTo(bytes, hn::BitCast(shorts, mean)), bytes, row + x);
    }
    std::copy_n(row, width, means.ptr(y));
  }
}

void fill_box_means(const cv::Mat& padded, int side, cv::Mat& means) {
  (side == 5 ? fill_means<5> : fill_means<7>)(padded, means);
}

}  // namespace oreflow::features::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace oreflow::features {

HWY_EXPORT(fill_box_means);

cv::Mat box_mean(const cv::Mat& gray, int side) {
  CV_Assert(gray.type() == CV_8U && (side == 5 || side == 7));
  constexpr int kVectorPixels = 32;
  const int reach = side / 2;
  cv::Mat padded(gray.rows + 2 * reach, gray.cols + 2 * reach + kVectorPixels, CV_8U);
  for (int y = 0; y < padded.rows; ++y) {
    const uint8_t* row = gray.ptr(std::clamp(y - reach, 0, gray.rows - 1));
    uint8_t* end = std::copy_n(row, gray.cols, std::fill_n(padded.ptr(y), reach, row[0]));
    std::fill_n(end, reach + kVectorPixels, row[gray.cols - 1]);
  }
  cv::Mat means(gray.size(), CV_8U);
  HWY_DYNAMIC_DISPATCH(fill_box_means)(padded, side, means);
  return means;
}

}  // namespace oreflow::features
#endif
