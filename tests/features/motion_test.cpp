#include "motion.hpp"

#include <opencv2/imgproc.hpp>

#include "support/footage.hpp"

namespace oreflow::testing {
namespace {

using features::Motion;
const cv::Size kSize(640, 480);

std::optional<Motion> motion_of(const Frame& before, const Frame& after) {
  return features::measure_motion(features::MotionFrame(before), features::MotionFrame(after));
}
std::optional<Motion> motion_of(const cv::Mat& before, const cv::Mat& after) {
  return motion_of(Frame(before), Frame(after));
}
double error_px(const std::optional<Motion>& motion, cv::Point2d truth) {
  return motion ? cv::norm(motion->shift_px - truth) : HUGE_VAL;
}
double number(const Result& result, std::string_view column) { return result[column].number().value(); }

TEST(Motion, FindsAKnownShiftWithEveryInstructionSet) {
  const cv::Mat before = blobs(kSize, 1);
  for_each_instruction_set([&] {
    for (const cv::Point2d& shift : {cv::Point2d(0.4, -0.3), {-7.5, 3.25}, {88.7, -90}})
      EXPECT_LT(error_px(motion_of(before, shifted(before, shift)), shift), 0.05) << shift;
  });
}

TEST(Motion, FindsShiftsOfRealFramesWithinATenthOfAPixel) {
  SKIP_WITHOUT_SHARED_DATA();
  cv::RNG random(5);
  std::map<std::string, double> mean_error_px;
  constexpr int kFrames = 10;
  for (const Clip& clip : real_clips()) {
    for (int i = 0; i < kFrames; ++i) {
      const cv::Point2d shift(random.uniform(-90.0, 90.0), random.uniform(-90.0, 90.0));
      const cv::Mat after = shifted(clip[i], shift);
      const cv::Rect crop(100, 90, 400, 300);
      const auto check = [&](const std::string& name, const cv::Mat& a, const cv::Mat& b) {
        const double error = error_px(motion_of(a, b), shift);
        EXPECT_LT(error, 0.1) << name << shift;
        mean_error_px[name] += error / kFrames / static_cast<double>(real_clips().size());
      };
      check("cropped", clip[i](crop), after(crop));
      check("black_border", clip[i], shifted(clip[i], shift, cv::BORDER_CONSTANT));
      check("dimmed_jpeg", as_jpeg(clip[i]), as_jpeg(lit(after, 0.7)));
    }
  }
  for (const auto& [name, error] : mean_error_px) RecordProperty(name + "_px", std::to_string(error));
}

TEST(Motion, IgnoresAHousingAndWhatLiesOutsideTheRegion) {
  const cv::Mat window = disc_mask(kSize, {320, 240}, 220);
  const cv::Mat froth = blobs(kSize, 1);
  const cv::Mat housing = blobs(kSize, 2);
  const auto view = [&](cv::Point2d froth_shift, cv::Point2d housing_shift) {
    cv::Mat picture = shifted(housing, housing_shift);
    shifted(froth, froth_shift).copyTo(picture, window);
    return Frame(picture);
  };
  for (const cv::Point2d& shift : {cv::Point2d(1.5, 0), {-6.3, 9}, {24.3, 4.5}, {-50, -40}})
    EXPECT_LT(error_px(motion_of(view({}, {}), view(shift, {})), shift), 0.1) << shift;

  const auto outer = [&](const Frame& frame) { return frame.within({{}, kSize}, ~window); };
  EXPECT_LT(error_px(motion_of(outer(view({}, {})), outer(view({20, 0}, {0, 5}))), {0, 5}), 0.1);
}

TEST(Motion, ThePortholesRimDoesNotDragTheSpeed) {
  SKIP_WITHOUT_SHARED_DATA();
  const cv::Rect froth_only(170, 70, 500, 420);
  double whole_px = 0;
  double inner_px = 0;
  for (size_t i = 1; i < porthole().size(); ++i) {
    const cv::Mat& before = porthole()[i - 1];
    const cv::Mat& after = porthole()[i];
    whole_px += cv::norm(motion_of(before, after).value().shift_px);
    inner_px += cv::norm(motion_of(before(froth_only), after(froth_only)).value().shift_px);
  }
  EXPECT_NEAR(whole_px / inner_px, 1, 0.05);
  RecordProperty("whole_over_inner", std::to_string(whole_px / inner_px));
}

TEST(Motion, FollowsRealClipsAndRefusesUnrelatedFrames) {
  SKIP_WITHOUT_SHARED_DATA();
  for (const Clip& clip : real_clips()) {
    for (size_t i = 1; i < clip.size(); ++i) {
      const cv::Point2d forward = motion_of(clip[i - 1], clip[i]).value().shift_px;
      EXPECT_LT(error_px(motion_of(clip[i], clip[i - 1]), -forward), 2 + 0.25 * cv::norm(forward));
    }
  }
  for (int i = 0; i < 10; ++i) EXPECT_FALSE(motion_of(real_clips()[0][i], real_clips()[1][i]));
}

TEST(Motion, StabilityFallsWithBurstsAndNotWithTheLight) {
  const cv::Mat before = blobs(kSize, 1);
  cv::Mat after = shifted(before, {12.5, 7});
  EXPECT_GT(motion_of(before, lit(after, 0.5)).value().stability, 0.97);
  const cv::Rect burst(0, 0, 320, 480);
  blobs(kSize, 2)(burst).copyTo(after(burst));
  EXPECT_NEAR(motion_of(before, after).value().stability, 0.5, 0.12);
}

TEST(Motion, NodeGivesSpeedsDirectionAndMillimetres) {
  Harness node("features.motion", "{lip_deg: 180}", {.traits = {std::string(kCalibrated)}});
  const cv::Mat froth = blobs(kSize, 1);
  node.sample.time_s = 10;
  EXPECT_TRUE(node(Frame(froth).with_scale(0.5))["shift_x_px"].empty());
  node.sample.time_s = 10.25;
  const Result result = node(Frame(shifted(froth, {-6, 8})).with_scale(0.5));
  EXPECT_NEAR(number(result, "shift_y_mm"), 4, 0.01);
  EXPECT_NEAR(number(result, "speed_px_s"), 40, 0.1);
  EXPECT_NEAR(number(result, "speed_mm_s"), 20, 0.1);
  EXPECT_NEAR(number(result, "lip_speed_mm_s"), 12, 0.1);
  EXPECT_NEAR(number(result, "direction_deg"), 126.87, 0.1);
}

TEST(Motion, NodeLeavesEmptyWhatItCannotKnow) {
  Harness node("features.motion");
  const cv::Mat froth = blobs(kSize, 1);
  node(Frame(froth));
  const Result timeless = node(Frame(shifted(froth, {5, 0})));
  EXPECT_NEAR(number(timeless, "shift_x_px"), 5, 0.02);
  EXPECT_TRUE(timeless["speed_px_s"].empty());
  ++node.sample.clip;
  EXPECT_TRUE(node(Frame(froth))["shift_x_px"].empty());
  EXPECT_TRUE(node(Frame(froth.rowRange(0, 400)))["shift_x_px"].empty());
  const Frame blank(cv::Mat(kSize, CV_8U, cv::Scalar(90)));
  node(blank);
  EXPECT_TRUE(node(blank)["shift_x_px"].empty());
}

TEST(Motion, NodeKeepsTheSpeedOverARepeatedOrLostFrame) {
  Harness node("features.motion");
  const cv::Mat froth = blobs(kSize, 1);
  const auto show = [&](double time_s, double x) {
    node.sample.time_s = time_s;
    return node(Frame(shifted(froth, {x, 0})));
  };
  show(0, 0);
  show(1, 10);
  EXPECT_TRUE(show(2, 10)["speed_px_s"].empty());
  EXPECT_NEAR(number(show(3, 30), "speed_px_s"), 10, 0.02);
  node.after_error = true;
  const Result after_loss = show(5, 50);
  EXPECT_NEAR(number(after_loss, "speed_px_s"), 10, 0.02);
  EXPECT_TRUE(after_loss["shift_x_px"].empty());
}

TEST(Motion, StoppedFrothReadsZero) {
  Harness node("features.motion");
  cv::RNG random(6);
  const cv::Mat froth = blobs(kSize, 1);
  node.sample.time_s = 0;
  node(Frame(noisy(froth, 4, random)));
  node.sample.time_s = 1;
  const Result result = node(Frame(noisy(froth, 4, random)));
  EXPECT_LT(number(result, "speed_px_s"), 0.03);
  EXPECT_TRUE(result["direction_deg"].empty());
}

}  // namespace
}  // namespace oreflow::testing
