#pragma once

#include <cmath>
#include <opencv2/core.hpp>
#include <vector>

namespace oreflow::features {

// Sizes are diameters of the circle of equal area. Without bubbles they are NaN.
struct BubbleSizes {
  static constexpr int kBins = 20;  // bin i starts at 2 * sqrt(2)^i px; the first and last are open-ended

  int count = 0;
  double d10_px = NAN;
  double d50_px = NAN;
  double d90_px = NAN;
  double d32_px = NAN;
  double mean_area_px2 = NAN;
  double mean_perimeter_px = NAN;
  std::vector<double> histogram;  // shares of the bubbles; empty without any
};

// From 16-bit labels, 0 for no bubble and at most `count`, inside the mask unless that is empty.
// A bubble that the border cuts is completed to a circle, and counts as the share of it that is in view.
BubbleSizes measure_bubbles(const cv::Mat& labels, int count, const cv::Mat& mask = {});

}  // namespace oreflow::features
