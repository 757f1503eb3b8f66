#pragma once

#include <opencv2/core/mat.hpp>

namespace oreflow::features {

constexpr int kBlockSide = 16;  // of the blocks that search_block compares
constexpr int kPatchSide = 32;  // of the patches that align_patch compares

struct BlockSearch {
  cv::Point shift;
  int cost = 0;          // sum of absolute differences at `shift`
  double mean_cost = 0;  // over all the shifts tried
};

// Finds the block of `before` whose corner is `corner` in `after`, trying every shift in `shifts`.
// All of them must keep the block inside the picture.
BlockSearch search_block(const cv::Mat& before, const cv::Mat& after, cv::Point corner, cv::Rect shifts);

struct PatchAlignment {
  cv::Point2f shift;
  float correlation = 0;  // normalised, -1..1; 0 for a flat patch or one that does not fit the picture
  bool converged = false;
};

// Refines `guess` to a fraction of a pixel for the patch of `before` around `centre`: inverse-compositional
// Lucas-Kanade (Baker and Matthews, 2004), blind to gain and offset. Stops at a step below `tolerance`.
PatchAlignment align_patch(const cv::Mat& before, const cv::Mat& after, cv::Point centre, cv::Point2f guess,
                           float tolerance, int max_steps);

}  // namespace oreflow::features
