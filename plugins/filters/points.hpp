#pragma once

#include <opencv2/core/types.hpp>
#include <oreflow/param.hpp>

namespace oreflow::filters {

using Points = std::vector<std::vector<double>>;
using PointsParam = Param<Points>;

inline std::vector<cv::Point2f> points_of(const PointsParam& param) {
  std::vector<cv::Point2f> points;
  for (const std::vector<double>& point : *param) {
    if (point.size() != 2) param.reject("expected points, such as [[0, 0], [100, 50]]");
    points.emplace_back(static_cast<float>(point[0]), static_cast<float>(point[1]));
  }
  return points;
}

}  // namespace oreflow::filters
