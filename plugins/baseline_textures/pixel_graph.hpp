// A picture sequence as a complex network: pixels are vertices, and two are linked where they lie
// within a radius in space and time and their grey levels differ by no more than a threshold.
#pragma once

#include <opencv2/core.hpp>
#include <optional>
#include <vector>

namespace oreflow::textures {

inline constexpr int kMaxRadius = 5;

// For links within `gray`, then for links to the frame before; for each threshold: the mean degree
// (as a share of the possible links), and the energy and entropy of the degrees' histogram.
// Only pixels whose neighbours are all inside the picture and the mask count; empty if there is none.
std::optional<std::vector<double>> degree_measures(const cv::Mat& gray, const cv::Mat& before,
                                                   const cv::Mat& mask, int radius,
                                                   const std::vector<int>& thresholds);

}  // namespace oreflow::textures
