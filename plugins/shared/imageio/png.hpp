#pragma once

#include <opencv2/core/mat.hpp>

#include "imageio/formats.hpp"

namespace oreflow::imageio {

// Upright BGR or grey, of 8 or 16 bits. Alpha is left out. Throws where the picture is damaged.
cv::Mat decode_png(Bytes content);
// From 16-bit grey.
std::string encode_png(const cv::Mat& gray16);

}  // namespace oreflow::imageio
