#pragma once

#include <oreflow/zones.hpp>

namespace oreflow::shaking_table {

// The lines of an ore belt that runs down to the deck's lower edge. Points are in the frame's pixels.
struct BeltOutline {
  static constexpr std::string_view kPortType = "oreflow.belt_outline/1";

  cv::Point2d corner;  // the deck's lower left
  cv::Point2d left_top;
  cv::Point2d left_foot;
  cv::Point2d right_top;
  cv::Point2d right_foot;
  double area_ratio = 0;  // belt over clear water
  double scatter = 0;     // of the rougher edge about its line, over the belt's width at the foot

  double angle_deg() const;
  void draw(cv::Mat& canvas) const;
};

// Of the largest piece of belt. Throws, with the cause, where there is none to measure.
BeltOutline trace_belt(const cv::Mat& zones);

}  // namespace oreflow::shaking_table
