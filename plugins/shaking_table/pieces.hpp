#pragma once

#include <algorithm>
#include <opencv2/imgproc.hpp>

namespace oreflow::shaking_table {

// The outline of a mask's largest piece; empty if it has none.
inline std::vector<cv::Point> largest_outline(const cv::Mat& mask) {
  std::vector<std::vector<cv::Point>> outlines;
  cv::findContours(mask, outlines, cv::RETR_EXTERNAL, cv::CHAIN_APPROX_SIMPLE);
  if (outlines.empty()) return {};
  return *std::ranges::max_element(outlines, {},
                                   [](const auto& outline) { return cv::contourArea(outline); });
}

inline cv::Mat filled(const std::vector<cv::Point>& outline, cv::Size size) {
  cv::Mat mask = cv::Mat::zeros(size, CV_8U);
  if (!outline.empty()) cv::fillPoly(mask, std::vector<std::vector<cv::Point>>{outline}, 255);
  return mask;
}

// With its holes filled.
inline cv::Mat largest_piece(const cv::Mat& mask) { return filled(largest_outline(mask), mask.size()); }

}  // namespace oreflow::shaking_table
