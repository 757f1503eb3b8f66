#pragma once

#include <opencv2/core/mat.hpp>

namespace oreflow::features {

// The rounded mean of the square around each pixel of an 8-bit picture, whose edge is repeated. The side is 5
// or 7. On thumbnails this takes a fraction of cv::blur's time.
cv::Mat box_mean(const cv::Mat& gray, int side);

}  // namespace oreflow::features
