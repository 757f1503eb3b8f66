#pragma once

#include "ffmpeg.hpp"
#include "imageio/orientation.hpp"

namespace oreflow::video {

imageio::Orientation orientation_of(const AVStream& stream);
// With the frame's own range and matrix, or BT.601 where it names none. Thread-safe.
cv::Mat to_bgr(const AVFrame& frame);

}  // namespace oreflow::video
