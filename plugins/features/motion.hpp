#pragma once

#include <optional>
#include <oreflow/frame.hpp>

namespace oreflow::features {

// All that matching needs of one frame, so that each frame is prepared once.
struct MotionFrame {
  explicit MotionFrame(const Frame& source);

  Frame frame;
  int coarse_level;
  int block_level;
  cv::Mat mask;      // at the coarse level
  cv::Mat spectrum;  // of the band-passed coarse level
  cv::Mat detail;    // the band-passed block level; empty where the picture is too small
};

struct Motion {
  cv::Point2d shift_px;  // x to the right, y down
  double stability = 0;  // 0 to 1
};

// The froth's movement between two frames. Empty where their sizes differ or no match is credible.
std::optional<Motion> measure_motion(const MotionFrame& before, const MotionFrame& after);

}  // namespace oreflow::features
