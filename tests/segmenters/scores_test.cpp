#include <gtest/gtest.h>

#include "support/segmentation_scores.hpp"

namespace oreflow::testing {
namespace {

cv::Mat labelled(const std::vector<cv::Rect>& boxes) {
  cv::Mat labels = cv::Mat::zeros(100, 100, CV_16U);
  int label = 0;
  for (const cv::Rect& box : boxes) labels(box) = ++label;
  return labels;
}

TEST(SegmentationScores, AveragePrecisionCountsMissesAndExtrasAtEachThreshold) {
  const cv::Mat truth = labelled({{0, 0, 10, 10}, {20, 0, 10, 10}, {40, 0, 10, 10}});
  const cv::Mat found = labelled({{20, 0, 10, 7}, {0, 0, 10, 10}, {0, 50, 10, 10}});
  // Two matches among four bubbles up to an IoU of 0.70, then one among five.
  EXPECT_DOUBLE_EQ(average_precision(found, truth), (5 * 2.0 / 4 + 5 * 1.0 / 5) / 10);
  EXPECT_EQ(average_precision(truth, truth), 1);
  EXPECT_EQ(average_precision(labelled({}), truth), 0);
}

TEST(SegmentationScores, RecoveryNeedsOneLabelOfAboutTheEllipsesSize) {
  const cv::Rect box(20, 20, 40, 40);
  EXPECT_TRUE(is_recovered(labelled({box}), box));                // IoU π/4
  EXPECT_FALSE(is_recovered(labelled({{20, 20, 40, 54}}), box));  // 0.58
  EXPECT_FALSE(is_recovered(labelled({{20, 20, 40, 20}, {20, 40, 40, 20}}), box));
  EXPECT_FALSE(is_recovered(labelled({}), box));
}

}  // namespace
}  // namespace oreflow::testing
