#include <fmt/core.h>

#include <opencv2/imgproc.hpp>
#include <oreflow/frame.hpp>
#include <oreflow/node.hpp>

#include "points.hpp"

namespace oreflow::filters {
namespace {

struct Region : Node {
  static constexpr Range kPixels{0, Frame::kMaxSide};

  PointsParam polygon{
      this, "polygon", Points(), kPixels, "corners [[x, y], ...], in the camera's pixels", Scope::site};
  Param<std::vector<int>> box{
      this, "box", std::vector<int>(), kPixels, "[x, y, width, height], in place of a polygon", Scope::site};

  void prepare(Setup& /*setup*/) override {
    if (!polygon->empty() && !box->empty()) box.reject("give either a polygon or a box, not both");
    if (!polygon->empty()) fill_polygon();
    if (box->empty()) return;
    if (box->size() == 4) bounds_ = {(*box)[0], (*box)[1], (*box)[2], (*box)[3]};
    if (bounds_.empty()) box.reject("expected [x, y, width, height], with a width and a height above 0");
  }

  Frame operator()(const Frame& frame) const {
    if (bounds_.empty()) return frame;
    const cv::Rect inside = bounds_ & cv::Rect(frame.offset(), frame.size());
    if (!inside.empty()) {
      Frame part =
          frame.within(inside - frame.offset(), mask_.empty() ? mask_ : mask_(inside - bounds_.tl()));
      if (part.area() > 0) return part;
    }
    throw std::runtime_error(
        fmt::format("the region lies outside the {}x{} picture", frame.size().width, frame.size().height));
  }

 private:
  void fill_polygon() {
    const std::vector<cv::Point2f> points = points_of(polygon);
    const std::vector<cv::Point> corners(points.begin(), points.end());
    if (corners.size() < 3 || cv::minAreaRect(corners).size.area() < 1)
      polygon.reject("expected three or more corners, not all on a line");
    bounds_ = cv::boundingRect(corners);
    mask_ = cv::Mat::zeros(bounds_.size(), CV_8U);
    cv::fillPoly(mask_, std::vector<std::vector<cv::Point>>{corners}, 255, cv::LINE_8, 0, -bounds_.tl());
    // An upright rectangle needs no mask, and every node is faster without one.
    if (cv::countNonZero(mask_) == bounds_.area()) mask_.release();
  }

  cv::Rect bounds_;
  cv::Mat mask_;
};

OREFLOW_NODE(Region, "filter.region",
             "Cuts the frame to a region of interest, or passes it whole where none is set");

}  // namespace
}  // namespace oreflow::filters
