#pragma once

#include <opencv2/imgproc.hpp>

namespace oreflow::textures {

// The mask for Frame::gray_level(halvings): pixels that are made wholly of pixels inside.
// That level must have at least one pixel of its own on each side.
inline cv::Mat halved_mask(cv::Mat mask, int halvings) {
  for (int i = 0; i < halvings && !mask.empty(); ++i) {
    const cv::Size half = mask.size() / 2;
    cv::Mat share;
    cv::resize(mask({{}, half * 2}) != 0, share, half, 0, 0, cv::INTER_AREA);
    mask = cv::Mat(share == 255);
  }
  return mask;
}

}  // namespace oreflow::textures
