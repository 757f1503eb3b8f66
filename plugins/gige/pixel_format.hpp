#pragma once

#include <cstdint>
#include <opencv2/core/mat.hpp>
#include <optional>

namespace oreflow::gige {

struct PixelFormat {
  int type;  // OpenCV's, of the pixels as they come
  int bits;  // that each sample fills
  std::optional<int> to_bgr;
};

// From a code of the GenICam Pixel Format Naming Convention. Empty for the packed ones, among others.
std::optional<PixelFormat> pixel_format(std::uint32_t code);

// 8-bit BGR or grey.
cv::Mat develop(const cv::Mat& raw, const PixelFormat& format);

}  // namespace oreflow::gige
