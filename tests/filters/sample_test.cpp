#include <gtest/gtest.h>

#include <oreflow/frame.hpp>
#include <oreflow/testing.hpp>

namespace oreflow::testing {
namespace {

std::vector<int> kept(Harness& node, int frames, double fps) {
  const Frame frame(cv::Mat(2, 2, CV_8U, cv::Scalar(9)));
  std::vector<int> positions;
  for (int i = 0; i < frames; ++i) {
    node.sample.time_s = 100 + i / fps;
    if (!node(frame).skipped()) positions.push_back(i);
  }
  return positions;
}

TEST(Sampling, CountsFromEachClipsStart) {
  Harness node("filter.sample", "{every: 3}");
  EXPECT_EQ(kept(node, 7, 25), (std::vector{0, 3, 6}));
  ++node.sample.clip;
  EXPECT_EQ(kept(node, 4, 25), (std::vector{0, 3}));
}

TEST(Sampling, HoldsARateThatDoesNotDivideTheCameras) {
  Harness node("filter.sample", "{fps: 3}");
  EXPECT_EQ(kept(node, 51, 25), (std::vector{0, 9, 17, 25, 34, 42, 50}));
}

TEST(Sampling, RefusesARateWithoutTimes) {
  Harness node("filter.sample", "{fps: 3}");
  EXPECT_THROW(node(Frame(cv::Mat(2, 2, CV_8U, cv::Scalar(9)))), std::runtime_error);
}

TEST(Sampling, KeepsFramesWithoutTimesIfAskedTo) {
  Harness node("filter.sample", "{fps: 3, untimed: keep}");
  for (int i = 0; i < 3; ++i) EXPECT_FALSE(node(Frame(cv::Mat(2, 2, CV_8U, cv::Scalar(9)))).skipped());
}

}  // namespace
}  // namespace oreflow::testing
