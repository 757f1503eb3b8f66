// What a segmenter's network says of each pixel, and the bubbles that follow from it.
#pragma once

#include <climits>
#include <opencv2/core/mat.hpp>

namespace oreflow::networks {

struct BubbleFields {
  static constexpr int kTop = 255;   // the height of a bubble's middle
  static constexpr int kUnit = 100;  // the length of a sure direction

  // Without froth. Each plane has a margin of one pixel, which stays so.
  explicit BubbleFields(cv::Size size);

  cv::Mat1b height;  // 0 where there is no froth, 1 at a wall
  // Toward the centre of the pixel's bubble.
  cv::Mat_<std::int8_t> right;
  cv::Mat_<std::int8_t> down;
};

struct Decoding {
  double merge_ratio = 0;   // two summits are one bubble if the saddle is this share of the lower one
  double least_height = 0;  // of a summit, from 0 to 1
  int least_area_px = 0;
  double least_inward = 0;  // of a large bubble: how well its directions point to its centre, from 0 to 1
  int most_area_px = INT_MAX;
};

struct Labelling {
  cv::Mat1i labels;           // 0 is no bubble, and each from 1 is one 4-connected piece
  std::vector<int> areas_px;  // by label
  int count() const { return static_cast<int>(areas_px.size()) - 1; }
};

Labelling decode(const BubbleFields& fields, const Decoding& decoding);

}  // namespace oreflow::networks
