#include "arrows.hpp"

#include "support/footage.hpp"

namespace oreflow::testing {
namespace {

TEST(Arrows, ShowTheMovementOfEachPlaceInsideTheRegion) {
  const cv::Mat before = blobs({640, 480}, 1);
  const cv::Point2d left_px(1, 6);
  const cv::Point2d right_px(-1, 4);
  const cv::Rect right(320, 0, 320, 480);
  cv::Mat after = shifted(before, left_px);
  shifted(before, right_px)(right).copyTo(after(right));
  cv::Mat mask(before.size(), CV_8U, 255);
  mask.rowRange(0, 120) = 0;

  Harness motion("features.motion");
  motion.sample.time_s = 0;
  motion(Frame(before).within({{}, before.size()}, mask));
  motion.sample.time_s = 0.1;
  const Result result = motion(Frame(after).within({{}, before.size()}, mask));

  const auto& arrows = result.get<features::Arrows>(1).arrows;
  EXPECT_GE(arrows.size(), 20U);
  for (const features::Arrows::Arrow& arrow : arrows) {
    EXPECT_GE(arrow.at.y, 120);
    if (std::abs(arrow.at.x - right.x) < 70) continue;
    // An arrow spans 0.4 s, which is four of these frames.
    EXPECT_LT(cv::norm(arrow.move_px / 4 - (arrow.at.x < right.x ? left_px : right_px)), 0.4) << arrow.at;
  }
}

}  // namespace
}  // namespace oreflow::testing
