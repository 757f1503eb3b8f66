#include <opencv2/imgproc.hpp>
#include <oreflow/frame.hpp>
#include <oreflow/node.hpp>

#include "points.hpp"

namespace oreflow::filters {
namespace {

constexpr double kMaxGrowth = 8;  // in area, from the frame to its rectified picture

cv::Matx33d translation(cv::Point2d by) { return {1, 0, by.x, 0, 1, by.y, 0, 0, 1}; }

// The frame as seen from straight above, so that one scale holds everywhere.
Frame rectified(const Frame& frame, const cv::Matx33d& camera_to_plane) {
  const cv::Matx33d to_plane = camera_to_plane * translation(frame.offset());
  const cv::Size2d last = frame.size() - cv::Size(1, 1);
  std::vector<cv::Point2f> corners;
  bool before_horizon = true;
  for (const cv::Vec3d& corner :
       {cv::Vec3d(0, 0, 1), {last.width, 0, 1}, {last.width, last.height, 1}, {0, last.height, 1}}) {
    const cv::Vec3d mapped = to_plane * corner;
    before_horizon = before_horizon && mapped[2] > 0 && cv::norm(mapped) < mapped[2] * 1e6;
    corners.emplace_back(mapped[0] / mapped[2], mapped[1] / mapped[2]);
  }
  const cv::Rect bounds = before_horizon ? cv::boundingRect(corners) : cv::Rect();
  if (bounds.empty() || cv::Size2d(bounds.size()).area() > kMaxGrowth * frame.size().area())
    throw std::runtime_error("the picture reaches too near the horizon to be rectified: set a region first");

  const cv::Matx33d warp = translation(-bounds.tl()) * to_plane;
  cv::Mat picture;
  cv::Mat mask;
  cv::warpPerspective(frame.bgr(), picture, warp, bounds.size(), cv::INTER_LINEAR, cv::BORDER_REPLICATE);
  cv::warpPerspective(frame.mask().empty() ? cv::Mat(frame.size(), CV_8U, 255) : frame.mask(), mask, warp,
                      bounds.size(), cv::INTER_NEAREST);
  return Frame(picture).within({{}, bounds.size()}, mask);
}

struct Calibrate : Node {
  static constexpr Range kLengths{1e-6, 1e6};

  Param<std::optional<double>> mm_per_px{
      this, "mm_per_px", std::nullopt, kLengths, "the scale, where it is known", Scope::site};
  PointsParam points{this,
                     "points",
                     Points(),
                     {-1e5, 1e5},
                     "two or four marks [[x, y], ...] on the froth, in the camera's pixels",
                     Scope::site};
  Param<std::optional<double>> distance_mm{this,     "distance_mm",       std::nullopt,
                                           kLengths, "between two marks", Scope::site};
  PointsParam plane_mm{
      this,       "plane_mm", Points(), {-1e6, 1e6}, "where four marks truly lie, x to the right and y down",
      Scope::site};

  void prepare(Setup& setup) override {
    const std::vector<cv::Point2f> marks = points_of(points);
    const int ways = (*mm_per_px ? 1 : 0) + (*distance_mm ? 1 : 0) + (plane_mm->empty() ? 0 : 1);
    const std::size_t marks_needed = *distance_mm ? 2 : plane_mm->size();
    if (ways > 1 || marks.size() != marks_needed || (!plane_mm->empty() && marks_needed != 4))
      points.reject("give mm_per_px, or two points and distance_mm, or four points and their plane_mm");
    scale_ = *mm_per_px;
    if (marks.size() == 2) {
      if (marks[0] == marks[1]) points.reject("the two marks are the same");
      scale_ = **distance_mm / cv::norm(marks[0] - marks[1]);
    }
    if (marks.size() == 4) fit_plane(marks, points_of(plane_mm));
    if (scale_) setup.add_trait(kCalibrated);
  }

  Frame operator()(const Frame& frame) const {
    if (!scale_) return frame;
    return (homography_ ? rectified(frame, *homography_) : frame).with_scale(*scale_);
  }

 private:
  void fit_plane(const std::vector<cv::Point2f>& marks, std::vector<cv::Point2f> plane) {
    const double area_px = cv::contourArea(marks, true);
    const double area_mm = cv::contourArea(plane, true);
    if (!cv::isContourConvex(marks) || !cv::isContourConvex(plane) || area_px * area_mm <= 0)
      points.reject("list points and plane_mm in the same order around a convex figure, with y down in both");
    // The marks enclose as many pixels after as before.
    scale_ = std::sqrt(area_mm / area_px);
    for (cv::Point2f& point : plane) point /= *scale_;
    const cv::Matx33d homography = cv::getPerspectiveTransform(marks, plane);
    const double depth = (homography * cv::Vec3d(marks[0].x, marks[0].y, 1))[2];
    homography_ = homography * (1 / depth);
  }

  std::optional<double> scale_;
  std::optional<cv::Matx33d> homography_;
};

OREFLOW_NODE(Calibrate, "filter.calibrate",
             "Gives frames a scale in millimetres, which adds _mm columns downstream");

}  // namespace
}  // namespace oreflow::filters
