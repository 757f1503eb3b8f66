#include "chromaticity.hpp"

#include "tones.hpp"

namespace oreflow::appearance {

Chromaticity measure_chromaticity(const Frame& frame, int bands, double highlights) {
  const cv::Mat& gray = frame.gray();
  const cv::Mat& bgr = frame.bgr();
  std::array<cv::Vec3d, Tones::kLevels> sums_by_gray{};
  sample_region(frame,
                [&](int y, int x) { sums_by_gray[gray.ptr(y)[x]] += cv::Vec3d(bgr.at<cv::Vec3b>(y, x)); });

  const Tones tones(frame);
  const double band_share = (1 - highlights) / bands;
  Chromaticity chromaticity;
  for (int band = 0; band < bands; ++band) {
    cv::Vec3d sum;
    for (int level = 0; level < Tones::kLevels; ++level)
      sum += sums_by_gray[level] * tones.share_between(level, band * band_share, (band + 1) * band_share);
    const double total = sum[0] + sum[1] + sum[2];
    chromaticity.redness.push_back((sum[2] - sum[1]) / total);
    chromaticity.blueness += (sum[0] - sum[1]) / total / bands;
  }
  return chromaticity;
}

}  // namespace oreflow::appearance
