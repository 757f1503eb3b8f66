#pragma once

#include <oreflow/gray_first.hpp>

namespace oreflow::imageio {

// A 4:2:0 JPEG as it is stored. Each plane is a view of a larger one, which has kSpareBytes after each row.
struct JpegPlanes {
  static constexpr int kSpareBytes = 64;

  cv::Mat luma;  // of an even width, 6 or more
  cv::Mat blue;  // chroma, halved on both axes
  cv::Mat red;
};

// Equal in every pixel to libjpeg's BGR, and to OpenCV's grey of that.
GrayFirst gray_first(const JpegPlanes& planes);

}  // namespace oreflow::imageio
