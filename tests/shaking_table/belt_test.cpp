#include <gmock/gmock.h>

#include <opencv2/imgproc.hpp>
#include <oreflow/testing.hpp>
#include <oreflow/zones.hpp>

#include "tablesim/outline.hpp"
#include "tablesim/render.hpp"
#include "tablesim/table.hpp"

namespace oreflow::testing {
namespace {

using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

// A deck from (100, 50) to (900, 650), with that belt on it.
Zones drawn(const std::vector<cv::Point>& belt) {
  cv::Mat labels = cv::Mat::zeros(700, 1000, CV_8U);
  labels(cv::Rect(100, 50, 800, 600)) = Zones::kWater;
  if (!belt.empty()) cv::fillConvexPoly(labels, belt, Zones::kBelt);
  labels.rowRange(650, 700) = Zones::kOffDeck;
  return {labels};
}

TEST(BeltFeatures, AreThoseOfARightTriangle) {
  Zones zones = drawn({{400, 250}, {400, 650}, {700, 650}});
  // A bite of glare, and a speck far off.
  cv::circle(zones.labels, {400, 500}, 25, Zones::kWater, cv::FILLED);
  cv::circle(zones.labels, {200, 100}, 8, Zones::kBelt, cv::FILLED);
  const Result result = Harness("features.belt")(zones);
  EXPECT_NEAR(*result["r"].number(), 60'000.0 / 420'000, 0.003);
  EXPECT_NEAR(*result["theta_deg"].number(), 36.87, 0.1);
  EXPECT_NEAR(*result["l1_px"].number(), 300, 1);
  EXPECT_NEAR(*result["l2_px"].number(), 400, 2);
  EXPECT_NEAR(*result["l3_px"].number(), 500, 2);
  EXPECT_EQ(result.verdict.quality, Quality::good);
  EXPECT_NEAR(*Harness("features.belt", "{width_px: 500}")(zones)["l3_px"].number(), 250, 1);
}

TEST(BeltFeatures, ABeltWithParallelEdgesEndsWhereItIsSeenToEnd) {
  const Result result = Harness("features.belt")(drawn({{400, 350}, {400, 650}, {500, 650}, {500, 350}}));
  EXPECT_NEAR(*result["theta_deg"].number(), 0, 0.01);
  EXPECT_NEAR(*result["l2_px"].number(), 300, 1);
}

TEST(BeltFeatures, WhatIsNoBeltIsNotMeasured) {
  Harness belt("features.belt");
  const auto refuses = [&](const Zones& zones, const char* words) {
    EXPECT_THAT([&] { belt(zones); }, ThrowsMessage<std::runtime_error>(HasSubstr(words)));
  };
  refuses(drawn({}), "no ore belt");
  refuses({cv::Mat::zeros(1, 1, CV_8U)}, "no clear water");
  refuses(drawn({{400, 100}, {350, 400}, {500, 400}}), "does not reach");
  EXPECT_EQ(belt(drawn({{400, 250}, {200, 450}, {400, 650}, {450, 650}})).verdict.quality,
            Quality::uncertain);
}

struct Scores {
  double water_iou;
  double belt_iou;
  std::vector<double> angle_errors_deg;  // sorted; infinite where no belt was found
};

// The shipped network learned on other draws, and on none with `light` other than 1.
Scores score(const char* segmenter, bool random_site, float light, int width, int frames) {
  Harness segment(segmenter);
  Harness measure("features.belt");
  tablesim::Random random(tablesim::mix(2027, cvRound(light * 100) + width));
  std::array<double, Zones::kCount> both{};
  std::array<double, Zones::kCount> either{};
  std::vector<double> errors(frames, INFINITY);
  for (double& error : errors) {
    const tablesim::Feed feed = tablesim::random_feed(random);
    const tablesim::BeltShape shape = tablesim::steady_moment({trial_settings(feed, random), feed}).shape;
    tablesim::Lighting lighting = tablesim::random_lighting(random);
    lighting.lamp *= light;
    const tablesim::Stage stage(random_site ? tablesim::random_site(random) : tablesim::Site(), lighting,
                                width);
    const tablesim::Rendering seen = tablesim::render(stage, shape, random.bits());
    const Zones found = segment(Frame(seen.picture)).get<Zones>();
    for (const int zone : {Zones::kWater, Zones::kBelt}) {
      both[zone] += cv::countNonZero((found.labels == zone) & (seen.zones == zone));
      either[zone] += cv::countNonZero((found.labels == zone) | (seen.zones == zone));
    }
    try {
      error = std::abs(*measure(found)["theta_deg"].number() - features_of(shape, stage.site.view).angle_deg);
    } catch (const std::runtime_error& missed) {
      std::printf("%s\n", missed.what());
    }
  }
  std::ranges::sort(errors);
  Scores scores{both[Zones::kWater] / either[Zones::kWater], both[Zones::kBelt] / either[Zones::kBelt],
                errors};
  std::printf(
      "simulated, %s, %s site, light %.1f, width %d: IoU water %.4f, belt %.4f; theta off by %.2f (median), "
      "%.2f (95%%), %.2f (most)\n",
      segmenter, random_site ? "random" : "typical", light, width, scores.water_iou, scores.belt_iou,
      errors[frames / 2], errors[frames * 95 / 100 - 1], errors.back());
  return scores;
}

TEST(BeltSegmenters, DeepLabHoldsOnUnseenTablesAndLight) {
#ifndef OREFLOW_HAS_OPENVINO
  GTEST_SKIP() << "built without OpenVINO";
#endif
  const char* deeplab = "segment.belt_deeplab";
  for (const Scores& scores : {score(deeplab, false, 1, 320, 100), score(deeplab, true, 1, 320, 100),
                               score(deeplab, false, 0.4F, 320, 40), score(deeplab, false, 1.6F, 320, 40),
                               score(deeplab, false, 1, 1024, 20)}) {
    EXPECT_GE((scores.water_iou + scores.belt_iou) / 2, 0.97);
    EXPECT_LE(scores.angle_errors_deg[scores.angle_errors_deg.size() * 95 / 100 - 1], 1);
  }
}

TEST(BeltSegmenters, TheThresholdSwapsIn) {
  const Scores scores = score("segment.belt_threshold", false, 1, 320, 100);
  EXPECT_GE((scores.water_iou + scores.belt_iou) / 2, 0.95);
  EXPECT_LE(scores.angle_errors_deg[50], 1);
}

TEST(BeltSegmenters, NoneSeesABeltOnABareDeckOrOutsideTheRegion) {
  const tablesim::Stage stage({}, {}, 320);
  const Frame bare(tablesim::render(stage, std::nullopt, 1).picture);
  cv::Mat mask = cv::Mat::zeros(bare.size(), CV_8U);
  mask(cv::Rect(60, 30, 200, 180)) = 255;
  std::vector<const char*> types{"segment.belt_threshold"};
#ifdef OREFLOW_HAS_OPENVINO
  types.push_back("segment.belt_deeplab");
#endif
  for (const char* type : types) {
    Harness segment(type);
    EXPECT_THROW(Harness("features.belt")(segment(bare).get<Zones>()), std::runtime_error) << type;
    const Zones zones = segment(bare.within({{}, bare.size()}, mask)).get<Zones>();
    EXPECT_EQ(cv::countNonZero(zones.labels & ~mask), 0) << type;
    for (const cv::Size size : {cv::Size(1, 1), cv::Size(700, 1), cv::Size(2, 900)})
      EXPECT_EQ(segment(Frame(cv::Mat::zeros(size, CV_8U))).get<Zones>().labels.size(), size) << type;
  }
}

TEST(Efficiency, BothEquationsAgreeAndOddAssaysGiveNothing) {
  Harness balance("features.efficiency", "{feed: a, concentrate: b, tailings: t}",
                  oreflow::Setup{.input_columns = {{"a"}, {"b"}, {"t"}}});
  const Result result = balance(Record{{0, 2.98}, {1, 30}, {2, 0.8}});
  // Equation 1, with its corrected leading factor.
  EXPECT_NEAR(*result["efficiency_pct"].number(),
              100 * 76.5 / 2.98 * (2.98 - 0.8) * (30 - 2.98) / ((30 - 0.8) * (76.5 - 2.98)), 1e-9);
  EXPECT_NEAR(*result["efficiency_pct"].number(), 70.44, 0.005);
  EXPECT_NEAR(*balance(Record{{0, 2.98}, {1, 76.5}, {2, 0}})["efficiency_pct"].number(), 100, 1e-9);
  for (const Record& odd : {Record{{0, 2.98}, {1, 30}}, Record{{0, 2.98}, {1, 0.8}, {2, 30}},
                            Record{{0, 2.98}, {1, 80}, {2, 0.8}}, Record{{0, 0}, {1, 30}, {2, 0}}}) {
    const Result refused = balance(odd);
    EXPECT_TRUE(refused["efficiency_pct"].empty());
    EXPECT_EQ(refused.verdict.quality, Quality::uncertain);
  }
}

}  // namespace
}  // namespace oreflow::testing
