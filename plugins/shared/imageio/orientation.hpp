#pragma once

#include <opencv2/core/mat.hpp>

#include "imageio/formats.hpp"

namespace oreflow::imageio {

// What turns a stored picture upright, in this order.
struct Orientation {
  bool transpose = false;
  bool mirror_x = false;
  bool mirror_y = false;
};

// From an EXIF block, from its TIFF header on. One that cannot be read changes nothing.
Orientation exif_orientation(Bytes exif);
// May reuse the picture's pixels.
cv::Mat upright(cv::Mat picture, Orientation orientation);

}  // namespace oreflow::imageio
