#pragma once

#include <opencv2/core/mat.hpp>

namespace oreflow::imageio {

// The highest 8 of the `bits` that a camera fills in 16-bit samples.
inline cv::Mat to_8_bits(const cv::Mat& deep, int bits) {
  const double step = 1 << (bits - 8);
  cv::Mat picture;
  deep.convertTo(picture, CV_8U, 1 / step, (1 / step - 1) / 2);  // the offset makes it round down
  return picture;
}

}  // namespace oreflow::imageio
