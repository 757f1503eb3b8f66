#pragma once

#include <oreflow/frame.hpp>

#include "imageio/formats.hpp"

namespace oreflow::imageio {

// Upright 8-bit BGR or grey. Throws where any of the picture is missing or damaged.
cv::Mat decode_jpeg(Bytes content);
// The same pixels, and quicker where a frame is wanted.
Frame decode_jpeg_frame(Bytes content);
std::string encode_jpeg(const cv::Mat& bgr, int quality);

}  // namespace oreflow::imageio
