#pragma once

#include <vector>

#include "motion.hpp"

namespace oreflow::features {

// How the froth moves from place to place, for the eye. No column depends on it.
struct Arrows {
  static constexpr std::string_view kPortType = "oreflow.arrows/1";

  struct Arrow {
    cv::Point at;
    cv::Point2d move_px;  // in a fixed time, so that a longer arrow is faster froth
  };
  std::vector<Arrow> arrows;
  double pitch_px = 0;

  void draw(cv::Mat& canvas) const;
};

// On a grid, wherever a patch can be followed from the frame's own shift; else that shift, in the middle.
// `elapsed_s` is NaN for frames without times, whose arrows span a few frames.
Arrows find_arrows(const MotionFrame& before, const MotionFrame& after, const Motion& motion,
                   double elapsed_s);

}  // namespace oreflow::features
