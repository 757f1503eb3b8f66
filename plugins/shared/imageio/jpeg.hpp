#pragma once

#include <opencv2/core/mat.hpp>

#include "imageio/formats.hpp"

namespace oreflow::imageio {

// Upright 8-bit BGR or grey. Throws where any of the picture is missing or damaged.
cv::Mat decode_jpeg(Bytes content);
std::string encode_jpeg(const cv::Mat& bgr, int quality);

}  // namespace oreflow::imageio
