#include <gmock/gmock.h>

#include <opencv2/imgproc.hpp>

#include "support/footage.hpp"

namespace oreflow::testing {
namespace {

using ::testing::Each;
using ::testing::ElementsAre;

std::vector<std::string> reasons(const Clip& clip, const std::string& params = "{}",
                                 const cv::Mat& region = {}) {
  Harness node("filter.health", params);
  std::vector<std::string> found;
  for (const cv::Mat& picture : clip) {
    const Verdict verdict = node(Frame(picture).within({{}, picture.size()}, region)).verdict;
    EXPECT_EQ(verdict.quality == Quality::good, verdict.reason.empty());
    found.push_back(verdict.reason);
  }
  return found;
}

cv::Mat resized(const cv::Mat& picture, double factor) {
  cv::Mat result;
  cv::resize(picture, result, {}, factor, factor, factor < 1 ? cv::INTER_AREA : cv::INTER_LINEAR);
  return result;
}

cv::Mat blurred(const cv::Mat& picture, double sigma) {
  cv::Mat result;
  cv::GaussianBlur(picture, result, {}, sigma);
  return result;
}

cv::Mat smudged(const cv::Mat& picture, cv::Point centre = {330, 250}) {
  return picture.clone().setTo(60, disc_mask(picture.size(), centre, 65));
}

Clip drifting_blobs(int frames) {
  const cv::Mat strip = blobs({640, 480 + 30 * frames}, 1);
  Clip clip;
  for (int i = 0; i < frames; ++i) clip.push_back(strip.rowRange(30 * i, 30 * i + 480));
  return clip;
}

TEST(Health, OrdinaryFrothStaysGood) {
  SKIP_WITHOUT_SHARED_DATA();
  EXPECT_THAT(reasons(porthole()), Each(""));
  for (const Clip& clip : real_clips()) {
    for (const double gain : {0.8, 1.0, 1.2})
      EXPECT_THAT(reasons(each(clip, [&](const cv::Mat& picture) { return lit(picture, gain); })), Each(""))
          << gain;
    for (const double factor : {0.5, 2.0})
      EXPECT_THAT(reasons(each(clip, [&](const cv::Mat& picture) { return resized(picture, factor); })),
                  Each(""))
          << factor;
  }
}

TEST(Health, SimulatedFrothStaysGood) {
  EXPECT_THAT(reasons(read_clip("sim:froth", 160)), Each(""));
  EXPECT_THAT(reasons(read_clip("sim:froth?hood=1", 40)), Each(""));
}

TEST(Health, NamesAFaultFromOneRealFrame) {
  SKIP_WITHOUT_SHARED_DATA();
  cv::RNG random(7);
  for (const Clip& clip : real_clips()) {
    const cv::Mat& picture = clip[4];
    EXPECT_THAT(reasons({lit(picture, 0), lit(picture, 0.2)}), Each("too dark"));
    EXPECT_THAT(reasons({lit(picture, 3), picture + 255}), Each("glare"));
    EXPECT_THAT(reasons({blurred(picture, 3), as_jpeg(noisy(blurred(picture, 7), 3, random))}), Each("blur"));
  }
}

TEST(Health, FlatGreyIsNoFrothWithAnyNoise) {
  cv::RNG random(8);
  const cv::Mat flat(600, 800, CV_8U, cv::Scalar(128));
  EXPECT_THAT(reasons({flat, noisy(flat, 3, random), as_jpeg(noisy(flat, 20, random))}), Each("no froth"));
}

TEST(Health, RepeatsAreFrozenButStoppedFrothIsGood) {
  const Clip clip = drifting_blobs(3);
  EXPECT_THAT(reasons({clip[0], clip[1], clip[1], clip[1], clip[2]}),
              ElementsAre("", "", "", "frozen picture", ""));
  cv::RNG random(9);
  EXPECT_THAT(reasons(each(Clip(12, clip[0]),
                           [&](const cv::Mat& picture) { return as_jpeg(noisy(picture, 1.5, random)); })),
              Each(""));
}

TEST(Health, FindsASmudgeOnRealFroth) {
  SKIP_WITHOUT_SHARED_DATA();
  for (const Clip& clip : real_clips())
    EXPECT_EQ(reasons(each(clip, [](const cv::Mat& picture) { return as_jpeg(smudged(picture)); })).back(),
              "dirty lens");
}

TEST(Health, DirtAtTheBorderCountsFromItsArrivalUntilItIsWiped) {
  Clip clip = drifting_blobs(50);
  for (int i = 10; i < 40; ++i) clip[i] = smudged(clip[i], {20, 250});
  const std::vector<std::string> found = reasons(clip);
  EXPECT_THAT(std::vector(found.begin(), found.begin() + 10), Each(""));
  EXPECT_THAT(std::vector(found.begin() + 15, found.begin() + 40), Each("dirty lens"));
  EXPECT_THAT(std::vector(found.begin() + 44, found.end()), Each(""));
}

TEST(Health, IgnoresWhatLiesOutsideTheRegion) {
  const cv::Mat region = disc_mask({640, 480}, {320, 240}, 200);
  const Clip clip =
      each(drifting_blobs(10), [&](const cv::Mat& picture) { return picture.clone().setTo(255, ~region); });
  EXPECT_THAT(reasons(clip), Each("glare"));
  EXPECT_THAT(reasons(clip, "{}", region), Each(""));
}

TEST(Health, ADisplacedRimIsAMovedCameraUntilTheViewIsAccepted) {
  SKIP_WITHOUT_SHARED_DATA();
  Clip clip = porthole();
  for (size_t i = 20; i < clip.size(); ++i) clip[i] = shifted(clip[i], {-20, 12}, cv::BORDER_REPLICATE);
  const std::vector<std::string> found = reasons(clip, "{moved_frames: 15}");
  for (size_t i = 0; i < found.size(); ++i) EXPECT_EQ(found[i], i >= 20 && i < 35 ? "camera moved" : "") << i;
}

TEST(Health, PassesTheFrameOnWithItsMeasures) {
  cv::Mat picture(200, 200, CV_8U, cv::Scalar(55));
  picture.rowRange(0, 100) = 255;
  const Result result = Harness("filter.health")(Frame(picture));
  EXPECT_EQ(result.get<Frame>().gray().data, picture.data);
  EXPECT_EQ(result.verdict.quality, Quality::bad);
  EXPECT_NEAR(result["brightness"].number().value(), 155, 1);
  EXPECT_NEAR(result["glare_share"].number().value(), 0.5, 0.01);
}

TEST(Features, TakeFramesOfAnySizeAndRegion) {
  const cv::Mat froth = blobs({3100, 320}, 1);
  std::vector<cv::Size> sizes{{1, 1}, {1, 300}, {3000, 1}, {3000, 17}, {3000, 65}, {64, 64}, {17, 300}};
  cv::RNG random(10);
  for (int i = 0; i < 60; ++i) sizes.emplace_back(random.uniform(1, 300), random.uniform(1, 300));
  for (const char* type : {"filter.health", "features.motion", "features.glcm", "features.colour"}) {
    Harness node(type);
    for (const cv::Size& size : sizes) {
      const bool masked = random.uniform(0, 2) == 0;
      const cv::Mat region =
          masked ? disc_mask(size, {random.uniform(0, 200), 50}, random.uniform(0, 200)) : cv::Mat();
      for (int i = 0; i < 5; ++i)
        EXPECT_NO_THROW(node(Frame(froth).within({{20 * i, 0}, size}, region))) << type << size;
    }
  }
}

}  // namespace
}  // namespace oreflow::testing
