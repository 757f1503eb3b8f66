#include "bursts.hpp"

#include <algorithm>
#include <array>

namespace oreflow::paper_features {
namespace {

const std::array<cv::Point2d, 5> kCross{{{0, 0}, {1, 0}, {-1, 0}, {0, 1}, {0, -1}}};

bool in_view(const Frame& frame, cv::Point pixel) {
  return cv::Rect({}, frame.size()).contains(pixel) &&
         (frame.mask().empty() || frame.mask().at<uint8_t>(pixel) != 0);
}

bool has_room(const Frame& frame, cv::Point2d centre, double reach_px) {
  return std::ranges::all_of(kCross,
                             [&](cv::Point2d step) { return in_view(frame, centre + reach_px * step); });
}

// Froth deforms and outlines waver, so a successor need only be near and of a like size.
bool has_successor(const Shape& shape, cv::Point2d centre, double slack_px, const cv::Mat& labels,
                   const std::vector<Shape>& shapes) {
  constexpr double kMaxAreaRatio = 2.5;
  const double reach_px = std::max(shape.semi_minor_px / 2, slack_px);
  return std::ranges::any_of(kCross, [&](cv::Point2d step) {
    const int label = labels.at<uint16_t>(cv::Point(centre + reach_px * step));
    if (label == 0) return false;
    const Shape& next = shapes[label - 1];
    const double ratio = next.area_px2 / shape.area_px2;
    return std::max(ratio, 1 / ratio) < kMaxAreaRatio &&
           cv::norm(next.centre - centre) < std::max(shape.semi_major_px, 2 * slack_px);
  });
}

}  // namespace

std::vector<Shape> find_bursts(const std::vector<Shape>& before, cv::Point2d shift_px, const Bubbles& now,
                               const std::vector<Shape>& shapes_now) {
  const double slack_px = 2 + 0.1 * cv::norm(shift_px);  // how far a bubble strays from the mean movement
  constexpr double kMinDiameterPx = 8;                   // smaller bubbles come and go with the segmentation
  std::vector<Shape> burst;
  for (const Shape& shape : before) {
    if (shape.diameter_px() < kMinDiameterPx) continue;
    const cv::Point2d moved = shape.centre + shift_px;
    const double room_px = 1.25 * shape.semi_major_px + slack_px;
    if (has_room(now.frame, shape.centre, room_px) && has_room(now.frame, moved, room_px) &&
        !has_successor(shape, moved, slack_px, now.labels, shapes_now))
      burst.push_back(shape);
  }
  return burst;
}

double burst_rate_percent(const std::vector<Shape>& burst, const std::vector<Shape>& all) {
  if (all.empty()) return NAN;
  const auto count = static_cast<double>(all.size());
  const auto major_axis = [](const Shape& shape) { return 2 * shape.semi_major_px; };
  const double total_area = spread_of(all, &Shape::area_px2).mean * count;
  const double longest = major_axis(std::ranges::max(all, {}, &Shape::area_px2));
  const double variance = spread_of(burst, major_axis).variance;
  double sum = 0;
  for (const Shape& shape : burst) {
    // One burst, or several of one size, has no variance: the weight's limit is then 1.
    const double weight =
        variance > 0 ? -std::expm1(-std::pow(major_axis(shape) / longest, 2) / (2 * variance)) : 1;
    sum += shape.area_px2 / total_area * weight;
  }
  return 100 * sum / count;
}

}  // namespace oreflow::paper_features
