#pragma once

#include <opencv2/core.hpp>
#include <optional>

namespace oreflow::features {

// Haralick's measures of the symmetric grey-level co-occurrence matrix, each a mean over 0, 45, 90 and 135°.
struct Texture {
  double energy = 0;
  double entropy = 0;
  double inertia = 0;
  double correlation = 0;
};

// Grey value g has level g * levels / 256. Both pixels of a pair must lie inside the mask, unless that is
// empty. The result is empty where some direction has no pair.
std::optional<Texture> measure_texture(const cv::Mat& gray, const cv::Mat& mask, int levels, int distance);

}  // namespace oreflow::features
