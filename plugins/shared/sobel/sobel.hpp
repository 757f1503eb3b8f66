#pragma once

#include <opencv2/core.hpp>

namespace oreflow {

// The response of the ash method's 5×5 Sobel kernels, which do not separate into rows and columns.
struct Gradients {
  static constexpr int kGain = 240;  // for a slope of one grey level a pixel

  cv::Mat_<short> right;  // Gx
  cv::Mat_<short> up;     // Gy: positive where the picture brightens toward its top
};

// Of an 8-bit grey picture, whose border is repeated.
Gradients sobel_5x5(const cv::Mat& gray);

}  // namespace oreflow
