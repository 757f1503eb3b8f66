#pragma once

#include <opencv2/core.hpp>

namespace oreflow::features {

// The mean of each channel of an 8-bit, three-channel picture, inside the mask unless that is empty.
// NaN where no pixel counts.
cv::Vec3d mean_colour(const cv::Mat& picture, const cv::Mat& mask = {});

}  // namespace oreflow::features
