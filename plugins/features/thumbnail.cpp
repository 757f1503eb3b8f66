#include "thumbnail.hpp"

#include <opencv2/imgproc.hpp>

namespace oreflow::features {

int thumbnail_level(cv::Size whole, cv::Size part) {
  constexpr int kMaxArea = 12000;
  constexpr int kMinSide = 16;
  int level = 0;
  while ((whole.width >> level) * (whole.height >> level) > kMaxArea &&
         std::min(part.width, part.height) >> (level + 1) >= kMinSide)
    ++level;
  return level;
}

cv::Mat mask_at_level(const Frame& frame, int level) {
  const cv::Size size = frame.gray_level(level).size();
  if (frame.mask().empty()) return {size, CV_8U, cv::Scalar(255)};
  cv::Mat mask;
  cv::resize(frame.mask(), mask, size, 0, 0, cv::INTER_NEAREST_EXACT);
  return mask != 0;
}

bool is_repeat(const Frame& before, const Frame& after) {
  constexpr double kMeanDifference = 0.05;  // grey levels; a video coder retouches a repeated frame
  constexpr int kRowsCompared = 32;
  if (before.size() != after.size()) return false;
  const cv::Size size = after.size();
  const int step = std::max(1, size.height / kRowsCompared);
  const int rows = (size.height + step - 1) / step;
  double allowance = kMeanDifference * rows * size.width;
  for (int y = 0; y < size.height && allowance >= 0; y += step)
    allowance -= cv::norm(before.gray().row(y), after.gray().row(y), cv::NORM_L1);
  return allowance >= 0;
}

}  // namespace oreflow::features
