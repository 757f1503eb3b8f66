#include <gtest/gtest.h>

#include <opencv2/imgproc.hpp>
#include <oreflow/frame.hpp>
#include <oreflow/testing.hpp>

namespace oreflow::testing {
namespace {

Frame ramp() {
  cv::Mat picture(100, 200, CV_8U);
  for (int x = 0; x < picture.cols; ++x) picture.col(x) = x;
  return Frame(picture);
}

TEST(Region, CutsABoxAndClipsItToThePicture) {
  const Frame part = Harness("filter.region", "{box: [150, 10, 100, 20]}")(ramp()).get<Frame>();
  EXPECT_EQ(part.size(), cv::Size(50, 20));
  EXPECT_EQ(part.offset(), cv::Point(150, 10));
  EXPECT_EQ(part.gray().at<uchar>(0, 0), 150);
  EXPECT_TRUE(part.mask().empty());
}

TEST(Region, MasksAPolygon) {
  const Frame part =
      Harness("filter.region", "{polygon: [[10, 10], [90, 10], [10, 90]]}")(ramp()).get<Frame>();
  EXPECT_EQ(part.area(), 81 * 82 / 2);
  EXPECT_NE(part.mask().at<uchar>(1, 1), 0);
  EXPECT_EQ(part.mask().at<uchar>(79, 79), 0);
}

TEST(Region, RefusesWhatHoldsNoPixel) {
  EXPECT_THROW(Harness("filter.region", "{polygon: [[0, 0], [5, 5], [9, 9]]}"), SettingError);
  EXPECT_THROW(Harness("filter.region", "{box: [0, 0, 0, 5]}"), SettingError);
  EXPECT_THROW(Harness("filter.region", "{box: [300, 0, 5, 5]}")(ramp()), std::runtime_error);
}

TEST(Calibrate, TakesItsScaleFromTwoMarks) {
  Harness node("filter.calibrate", "{points: [[0, 0], [30, 40]], distance_mm: 100}");
  EXPECT_TRUE(node.setup().has_trait(kCalibrated));
  EXPECT_EQ(node(ramp()).get<Frame>().mm_per_px(), 2);
  EXPECT_FALSE(Harness("filter.calibrate").setup().has_trait(kCalibrated));
  EXPECT_THROW(Harness("filter.calibrate", "{points: [[0, 0], [30, 40]]}"), SettingError);
  EXPECT_THROW(Harness("filter.calibrate", "{distance_mm: 5}"), SettingError);
}

TEST(Calibrate, MakesNearAndFarDiscsEqualThroughFourMarks) {
  cv::Mat plane = cv::Mat::zeros(400, 400, CV_8U);  // one pixel a millimetre
  for (const int y : {80, 320}) cv::circle(plane, {200, y}, 40, 255, cv::FILLED);
  const std::vector<cv::Point2f> square{{0, 0}, {400, 0}, {400, 400}, {0, 400}};
  const std::vector<cv::Point2f> marks{{200, 60}, {440, 60}, {600, 440}, {40, 440}};
  cv::Mat seen;
  cv::warpPerspective(plane, seen, cv::getPerspectiveTransform(square, marks), {640, 480});

  Harness node("filter.calibrate",
               "{points: [[200, 60], [440, 60], [600, 440], [40, 440]], plane_mm: [[0, 0], [400, 0], [400, "
               "400], [0, 400]]}");
  const Frame flat = node(Frame(seen).within({100, 50, 440, 420})).get<Frame>();
  cv::Mat labels;
  cv::Mat stats;
  cv::Mat centres;
  ASSERT_EQ(cv::connectedComponentsWithStats(flat.gray() > 127, labels, stats, centres), 3);
  for (const int disc : {1, 2})
    EXPECT_NEAR(2 * std::sqrt(stats.at<int>(disc, cv::CC_STAT_AREA) / CV_PI) * *flat.mm_per_px(), 80, 1);
  EXPECT_NEAR(cv::norm(centres.row(1), centres.row(2)) * *flat.mm_per_px(), 240, 1);
}

}  // namespace
}  // namespace oreflow::testing
