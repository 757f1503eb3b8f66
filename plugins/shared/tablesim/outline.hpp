#pragma once

#include "tablesim/look.hpp"

namespace oreflow::tablesim {

// The belt: a wedge that stands on the deck's lower edge.
struct Wedge {
  cv::Point2f tip;
  cv::Point2f left;
  cv::Point2f right;
};
// In the standard view.
Wedge wedge_of(const BeltShape& shape);

// The five features, as a camera with that view sees them.
struct TrueFeatures {
  double area_ratio;
  double angle_deg;
  double offset_px;
  double left_edge_px;
  double right_edge_px;
};
TrueFeatures features_of(const BeltShape& shape, const Corners& view);

}  // namespace oreflow::tablesim
