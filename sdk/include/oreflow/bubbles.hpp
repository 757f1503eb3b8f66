#pragma once

#include <oreflow/frame.hpp>

namespace oreflow {

// A segmented frame.
struct Bubbles {
  static constexpr std::string_view kPortType = "oreflow.bubbles/1";

  Frame frame;
  cv::Mat labels;  // CV_16U, of the frame's size: 0 is no bubble, and 1 to `count` are all used
  int count = 0;

  // Outlines.
  void draw(cv::Mat& canvas) const;
};

}  // namespace oreflow
