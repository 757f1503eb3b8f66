#pragma once

#include <opencv2/core/mat.hpp>

namespace oreflow::networks {

inline constexpr int kCoarseStep = 4;  // pixels along one of the copy's

// Means of square blocks. Rows and columns that fill no block are left out.
struct CoarseCopy {
  CoarseCopy(const cv::Mat1b& full_gray, const cv::Mat1b& full_mask);

  cv::Mat1b gray;
  cv::Mat1b mask;  // the blocks that lie wholly in the region; empty if the full size's is
};

// Whether a picture shows only smooth light and noise. With the light divided out, those could pass for
// froth.
bool is_blank(const cv::Mat1b& gray, const CoarseCopy& coarse);

}  // namespace oreflow::networks
