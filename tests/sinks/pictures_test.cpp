#include <gtest/gtest.h>

#include <opencv2/imgcodecs.hpp>
#include <oreflow/bubbles.hpp>
#include <oreflow/testing.hpp>

#include "support/files.hpp"

namespace oreflow::testing {
namespace {

namespace fs = std::filesystem;

struct Pictures : ::testing::Test {
  Harness sink(const char* type) const {
    return Harness(type, "{path: '" + (scratch / "out").string() + "'}");
  }

  Scratch scratch;
  Frame frame{cv::Mat(90, 121, CV_8UC3, cv::Scalar::all(200))};
};

TEST_F(Pictures, LabelsLieWhereTheyWereFoundInTheUncutFrame) {
  const cv::Rect box(7, 11, 40, 30);
  cv::Mat expected = cv::Mat::zeros(frame.size(), CV_16U);
  cv::RNG(1).fill(expected(box), cv::RNG::UNIFORM, 0, 65536);
  Harness labels = sink("sink.labels");
  labels.sample.file_stem = "clip/a.b";
  labels(Bubbles{frame.within(box), expected(box), 65535});
  const cv::Mat written = cv::imread(scratch / "out/clip/a.b.png", cv::IMREAD_UNCHANGED);
  ASSERT_EQ(written.type(), CV_16U);
  EXPECT_EQ(cv::norm(written, expected, cv::NORM_INF), 0);
  EXPECT_EQ(std::distance(fs::directory_iterator(scratch / "out/clip"), {}), 1);
}

TEST_F(Pictures, AnOverlayShowsLayersMaskAndReason) {
  cv::Mat mask = cv::Mat::zeros(frame.size(), CV_8U);
  mask.colRange(0, 80) = 255;
  Bubbles bubbles{frame, cv::Mat::zeros(frame.size(), CV_16U), 1};
  bubbles.labels(cv::Rect(20, 40, 30, 30)) = 1;
  Harness overlay = sink("sink.overlay");
  overlay(frame, Layers{});
  overlay.verdict.lower(Quality::bad, "glare");
  overlay(frame.within({{}, frame.size()}, mask), Layers{{{&bubbles, port_type<Bubbles>()}}});

  EXPECT_LE(cv::norm(cv::imread(scratch / "out/0.jpg"), frame.bgr(), cv::NORM_INF), 1);
  const cv::Mat_<cv::Vec3b> drawn = cv::imread(scratch / "out/1.jpg");
  EXPECT_NEAR(drawn(55, 35)[0], 200, 10);
  EXPECT_LT(drawn(55, 100)[0], 100);
  EXPECT_GT(drawn(55, 49)[1] - drawn(55, 49)[0], 150);
  EXPECT_GT(drawn(2, 110)[2] - drawn(2, 110)[0], 100);
  EXPECT_EQ(cv::norm(frame.bgr(), cv::NORM_L1), 200.0 * 3 * frame.area());
}

TEST_F(Pictures, NoStemLeadsOutOfTheFolder) {
  write_file(scratch / "in/a.jpg", "input");
  fs::create_directory(scratch / "out");
  fs::create_directory_symlink("../in", scratch / "out/link");
  fs::create_symlink("../in/a.jpg", scratch / "out/b.jpg");
  Harness overlay = sink("sink.overlay");
  for (const fs::path& stem : {fs::path("../in/a"), fs::path("new/../../in/a"), scratch / "in/a",
                               fs::path("link/a"), fs::path("new/../link/a")}) {
    overlay.sample.file_stem = stem;
    EXPECT_THROW(overlay(frame, Layers{}), Fatal) << stem;
  }
  overlay.sample.file_stem = "b";
  overlay(frame, Layers{});
  EXPECT_EQ(read_file(scratch / "in/a.jpg"), "input");
}

TEST_F(Pictures, ALiveLineKeepsThoseOfItsLastRun) {
  write_file(scratch / "0.jpg", "old");
  Harness("sink.overlay", "{path: '" + scratch.path().string() + "'}", {.traits = {std::string(kLive)}})(
      frame, Layers{});
  EXPECT_EQ(read_file(scratch / "0.jpg"), "old");
  EXPECT_EQ(cv::imread(scratch / "0.continued.jpg").size(), frame.size());
}

TEST_F(Pictures, NothingIsMadeBeforeTheFirstFrame) {
  sink("sink.labels").finish(false);
  EXPECT_TRUE(fs::is_empty(scratch.path()));
  write_file(scratch / "out", "a file");
  EXPECT_THROW(sink("sink.overlay"), Fatal);
}

TEST_F(Pictures, AnEmptyPathClaimsNothing) {
  for (const char* type : {"sink.labels", "sink.overlay"}) EXPECT_TRUE(Harness(type).setup().claims.empty());
  EXPECT_EQ(sink("sink.overlay").setup().claims.size(), 1);
}

}  // namespace
}  // namespace oreflow::testing
