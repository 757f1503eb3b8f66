#pragma once

#include "working_picture.hpp"

namespace oreflow::paper_segmenters {

struct EdgePoint {
  cv::Point2f at;
  cv::Point2f uphill;  // the gradient's direction, of length 1; y is down
};

struct Edges {
  static constexpr int kNone = 0;
  static constexpr int kOutside = 1;
  static constexpr int kFirstPoint = 2;

  // By pixel: kNone, kOutside or a position in `points`. A border of kOutside surrounds it in memory,
  // and a line has no diagonal gaps, so a walk in steps of one pixel neither leaves nor slips through.
  cv::Mat_<int> map;
  Gray gray;                      // that they were found in
  std::vector<EdgePoint> points;  // those before kFirstPoint are blank

  int at(cv::Point pixel) const { return map[0][pixel.y * static_cast<ptrdiff_t>(map.cols + 2) + pixel.x]; }
};

// The 5×5 Sobel with |Gx| + |Gy|, non-maximum suppression, and a fixed threshold in grey levels a pixel.
Edges find_edges(const Gray& gray, const Gray& mask, double min_slope);

}  // namespace oreflow::paper_segmenters
