#pragma once

#include <functional>
#include <oreflow/frame.hpp>

namespace oreflow {

// A colour picture from a decoder that can tell its grey and its mean colour without making BGR, which most
// measurements never need. Both must be exactly those of the BGR picture.
struct GrayFirst {
  cv::Mat gray;
  cv::Vec3d mean_bgr;
  std::function<cv::Mat()> make_bgr;  // called once at most, on any thread
};

Frame frame_of(GrayFirst picture);

// Empty unless the frame is the whole of a GrayFirst.
std::optional<cv::Vec3d> known_mean_bgr(const Frame& frame);

}  // namespace oreflow
