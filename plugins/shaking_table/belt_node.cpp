#include <oreflow/node.hpp>

#include "belt_outline.hpp"

namespace oreflow::shaking_table {
namespace {

struct Belt : Node {
  Param<std::optional<int>> width_px{
      this,
      "width_px",
      std::nullopt,
      {1, Frame::kMaxSide},
      "give lengths as in a picture of this width, so that a model holds at any resolution"};
  Param<double> max_scatter{this,
                            "max_scatter",
                            0.08,
                            {0, 10},
                            "uncertain where an edge strays further from its line, in widths of the belt",
                            Scope::site};

  Output<BeltOutline> outline{this, "outline", "the lines that were measured, for overlays"};
  Column ratio{this, "r", "area of the belt over that of the clear water"};
  Column angle{this, "theta_deg", "angle between the belt's edges"};
  Column offset{this, "l1_px", "along the deck's lower edge, from its left corner to the belt"};
  Column left{this, "l2_px", "length of the belt's left edge"};
  Column right{this, "l3_px", "length of the belt's right edge"};

  Record operator()(const Zones& zones, Context& context) const {
    const BeltOutline belt = trace_belt(zones.labels);
    if (!(belt.scatter <= *max_scatter))
      context.flag(Quality::uncertain, "the belt's edges are not straight");
    context.emit(outline, belt);
    const double scale = static_cast<double>(width_px->value_or(zones.labels.cols)) / zones.labels.cols;
    const cv::Point2d from_corner = belt.left_foot - belt.corner;
    return {{ratio, belt.area_ratio},
            {angle, belt.angle_deg()},
            {offset, scale * std::copysign(cv::norm(from_corner), from_corner.x)},
            {left, scale * cv::norm(belt.left_foot - belt.left_top)},
            {right, scale * cv::norm(belt.right_foot - belt.right_top)}};
  }
};

OREFLOW_NODE(Belt, "features.belt", "The area, angle, place and edge lengths of a shaking table's ore belt");

}  // namespace
}  // namespace oreflow::shaking_table
