#pragma once

#include <opencv2/core.hpp>
#include <vector>

namespace oreflow::features {

struct LabelCensus {
  std::vector<int> area_px;  // by label; label 0 included
  // How often a row or a column steps out of a bubble or into one. A step between two bubbles is both.
  size_t crossings = 0;
};

// Of a 16-bit picture with labels up to `count`. Throws on a higher one.
LabelCensus take_census(const cv::Mat& labels, int count);

}  // namespace oreflow::features
