#include "tablesim/outline.hpp"

#include <opencv2/imgproc.hpp>

namespace oreflow::tablesim {
namespace {

constexpr double kDegree = std::numbers::pi / 180;

}  // namespace

Wedge wedge_of(const BeltShape& shape) {
  const double area = cv::contourArea(kStandardView) * shape.area_ratio / (1 + shape.area_ratio);
  const double left_run = std::tan((shape.lean_deg + shape.angle_deg / 2) * kDegree);
  const double right_run = std::tan((shape.lean_deg - shape.angle_deg / 2) * kDegree);
  const double height = std::sqrt(2 * area / (left_run - right_run));
  const cv::Point2d left = cv::Point2d(kStandardView[3]) + cv::Point2d(shape.offset_px, 0);
  const cv::Point2d tip = left + cv::Point2d(left_run, -1) * height;
  return {tip, left, tip - cv::Point2d(right_run, -1) * height};
}

TrueFeatures features_of(const BeltShape& shape, const Corners& view) {
  const Wedge wedge = wedge_of(shape);
  std::vector<cv::Point2f> seen{wedge.tip, wedge.left, wedge.right};
  cv::perspectiveTransform(seen, seen, cv::getPerspectiveTransform(kStandardView, view));
  const cv::Point2f left = seen[1] - seen[0];
  const cv::Point2f right = seen[2] - seen[0];
  const double area = cv::contourArea(seen);
  return {area / (cv::contourArea(view) - area), std::atan2(2 * area, left.ddot(right)) / kDegree,
          cv::norm(seen[1] - view[3]), cv::norm(left), cv::norm(right)};
}

}  // namespace oreflow::tablesim
