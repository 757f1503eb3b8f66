#pragma once

#include "ffmpeg/ffmpeg.hpp"
#include "imageio/orientation.hpp"

namespace oreflow::video {

inline constexpr const char* kDamaged = "the frame is damaged";

Owned<AVCodecContext> open_decoder(const AVStream& stream);
bool is_damaged(const AVFrame& frame);
imageio::Orientation orientation_of(const AVStream& stream);
// With the frame's own range and matrix, or BT.601 where it names none. Thread-safe.
cv::Mat to_bgr(const AVFrame& frame);

}  // namespace oreflow::video
