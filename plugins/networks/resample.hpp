#pragma once

#include <cstdint>
#include <opencv2/core.hpp>

namespace oreflow::networks {

enum class Interpolation : std::uint8_t { bilinear, bicubic };

// The part `window` of an 8-bit picture that is resized to `size`. It equals Pillow's resize, which
// networks are trained on; cv::resize does not filter before it shrinks, and gives other features.
cv::Mat resample(const cv::Mat& picture, cv::Size size, cv::Rect window, Interpolation interpolation);

}  // namespace oreflow::networks
