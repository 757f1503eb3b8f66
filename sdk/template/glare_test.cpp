#include <gtest/gtest.h>

#include <oreflow/frame.hpp>
#include <oreflow/testing.hpp>

TEST(Glare, CountsThePixelsAtOrAboveTheLevel) {
  cv::Mat picture(10, 10, CV_8U, cv::Scalar(199));
  picture(cv::Rect(0, 0, 5, 5)) = 200;
  oreflow::testing::Harness glare("myplugin.glare", "{level: 200}");
  EXPECT_EQ(glare(oreflow::Frame(picture))["burnt_share"].number(), 0.25);
}
