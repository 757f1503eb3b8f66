#include <gtest/gtest.h>
#include <hwy/targets.h>

#include <future>
#include <opencv2/imgproc.hpp>

#include "froth_clip.hpp"
#include "frothsim/packing.hpp"
#include "frothsim/render.hpp"

namespace oreflow::frothsim {
namespace {

Model model_of(const std::string& options, int clip = 0) {
  return simulators::make_froth_clip(simulators::parse_froth_uri("sim:froth?" + options), clip).model;
}

double largest_difference(const cv::Mat& a, const cv::Mat& b) { return cv::norm(a, b, cv::NORM_INF); }

cv::Mat1f grey_of(const Scene& scene) {
  cv::Mat grey;
  cv::cvtColor(render(scene, false).picture, grey, cv::COLOR_BGR2GRAY);
  return grey;
}

// Least squares on brightness constancy (Lucas and Kanade), for a shift below a pixel or so.
cv::Point2d small_shift(const cv::Mat1f& before, const cv::Mat1f& after) {
  cv::Mat1f mean;
  cv::Mat1f change;
  cv::GaussianBlur((before + after) / 2, mean, {}, 3);
  cv::GaussianBlur(before - after, change, {}, 3);
  cv::Mat1f dx;
  cv::Mat1f dy;
  cv::Sobel(mean, dx, -1, 1, 0, 1, 0.5);
  cv::Sobel(mean, dy, -1, 0, 1, 1, 0.5);
  const cv::Matx22d normal(dx.dot(dx), dx.dot(dy), dx.dot(dy), dy.dot(dy));
  return normal.solve(cv::Vec2d(dx.dot(change), dy.dot(change)), cv::DECOMP_LU);
}

TEST(FrothRandom, DrawsHaveTheirMoments) {
  Random random(7);
  cv::Mat1f draws(20000, 2);
  for (int i = 0; i < draws.rows; ++i) {
    draws(i, 0) = random.uniform();
    draws(i, 1) = random.normal();
  }
  cv::Scalar mean;
  cv::Scalar deviation;
  cv::meanStdDev(draws.reshape(2), mean, deviation);
  EXPECT_NEAR(mean[0], 0.5, 0.01);
  EXPECT_NEAR(deviation[0], std::sqrt(1.0 / 12), 0.01);
  EXPECT_NEAR(mean[1], 0, 0.03);
  EXPECT_NEAR(deviation[1], 1, 0.03);
}

TEST(FrothRender, ALoneBubbleHasItsOwnDiameter) {
  Scene scene{.size = {200, 160}};
  scene.bubbles.push_back({.centre = {90.3, 70.6}, .radius = 45, .stretch = 1.3F, .axis = {0.6F, 0.8F}});
  const Rendering seen = render(scene, true);
  EXPECT_EQ(seen.bubble_count, 1);
  EXPECT_NEAR(seen.d32_px.value(), 90, 1);
  const cv::Moments moments = cv::moments(seen.labels > 0, true);
  EXPECT_NEAR(moments.m10 / moments.m00, 90.3, 0.05);
  EXPECT_NEAR(moments.m01 / moments.m00, 70.6, 0.05);
}

TEST(FrothRender, ACutBubbleKeepsItsSizeAndCountsAsItsShareInView) {
  Scene scene{.size = {300, 200}};
  scene.bubbles = {{.centre = {-0.5, 100}, .radius = 60}, {.centre = {200, 100}, .radius = 40}};
  const Rendering seen = render(scene, false);
  EXPECT_EQ(seen.bubble_count, 2);
  EXPECT_NEAR(seen.d50_px.value(), 80, 1);
  EXPECT_NEAR(seen.d32_px.value(), (0.5 * 120 * 120 * 120 + 80 * 80 * 80) / (0.5 * 120 * 120 + 80 * 80), 1);
}

TEST(FrothRender, EqualBubblesShareAStraightWall) {
  Scene scene{.size = {200, 100}};
  scene.bubbles = {{.centre = {70, 50}, .radius = 40}, {.centre = {129, 50}, .radius = 40}};
  const cv::Mat1w labels = render(scene, true).labels;
  for (int y = 30; y <= 70; ++y) {
    EXPECT_EQ(labels(y, 99), 1);
    EXPECT_EQ(labels(y, 100), 2);
  }
}

TEST(FrothRender, CountAndSizesAreThoseOfTheLabels) {
  for (int clip = 0; clip < 8; ++clip) {
    Scene scene = model_of("look=random&size=30&spread=0.4&bare=0&width=253&height=190", clip).scene();
    EXPECT_GT(cv::countNonZero(render(scene, true).labels), 0.95 * scene.size.area()) << "froth is packed";
    std::erase_if(scene.bubbles, [](const Bubble& bubble) {
      const double margin = 2.5 * bubble.radius + 5;
      return !cv::Rect2d(margin, margin, 253 - 2 * margin, 190 - 2 * margin).contains(bubble.centre);
    });
    const Rendering seen = render(scene, true);
    const cv::Mat1w labels = seen.labels;
    std::map<int, double> areas;
    for (const int label : labels) ++areas[label];
    areas.erase(0);
    ASSERT_EQ(areas.size(), seen.bubble_count);
    ASSERT_EQ(areas.rbegin()->first, seen.bubble_count);
    double cubes = 0;
    double squares = 0;
    double below_d50 = 0;
    double above_d50 = 0;
    for (const auto& [label, area] : areas) {
      const double d = std::sqrt(4 * area / CV_PI);
      cubes += d * d * d;
      squares += d * d;
      below_d50 += d < seen.d50_px.value() - 1e-9 ? 1 : 0;
      above_d50 += d > seen.d50_px.value() + 1e-9 ? 1 : 0;
    }
    EXPECT_NEAR(seen.d32_px.value(), cubes / squares, 1e-6);
    EXPECT_LE(2 * std::max(below_d50, above_d50), areas.size());
  }
}

TEST(FrothRender, TheWideLookHasBothPackedFrothAndFrothWithGaps) {
  int packed = 0;
  int loose = 0;
  for (int clip = 0; clip < 20; ++clip) {
    const cv::Mat labels =
        render(model_of("look=wide&bare=0&width=200&height=150", clip).scene(), true).labels;
    const double covered = cv::countNonZero(labels) / static_cast<double>(labels.total());
    packed += covered > 0.98 ? 1 : 0;
    loose += covered < 0.95 ? 1 : 0;
  }
  EXPECT_GE(packed, 5);
  EXPECT_GE(loose, 2);
}

TEST(FrothRender, IsTheSameOnAnyThreadAndWithAnyVectorWidth) {
  for (int clip = 0; clip < 4; ++clip) {
    const Scene scene = model_of("look=random&size=50&width=301&height=120", clip).scene();
    auto elsewhere = std::async(std::launch::async, [&] { return render(scene, false); });
    const Rendering here = render(scene, true);
    EXPECT_EQ(largest_difference(here.picture, elsewhere.get().picture), 0);
    for (const auto target : hwy::SupportedAndGeneratedTargets()) {
      hwy::SetSupportedTargetsForTest(target);
      const Rendering other = render(scene, true);
      hwy::SetSupportedTargetsForTest(0);
      EXPECT_EQ(largest_difference(here.labels, other.labels), 0) << hwy::TargetName(target);
      EXPECT_LE(largest_difference(here.picture, other.picture), 1) << hwy::TargetName(target);
    }
  }
}

TEST(FrothRender, SurvivesTinyFramesAndExtremeOptions) {
  for (const char* size :
       {"width=1&height=1", "width=1&height=37", "width=35&height=2", "width=17&height=17"}) {
    for (const char* extreme : {"&size=8&spread=0.1&bursts=2&fps=0.1&blur=12&shutter=1&speed=200",
                                "&size=400&spread=1.2&specks=5&loading=0&shear=3&hood=2&light=10"}) {
      Model model = model_of(std::string(size) + extreme);
      model.step();
      const Scene scene = model.scene();
      const Rendering seen = render(scene, true);
      EXPECT_EQ(seen.picture.size(), scene.size);
      EXPECT_EQ(seen.labels.size(), scene.size);
    }
  }
}

TEST(FrothRender, BarePulpAndTheHoodHoldNoBubbles) {
  const Rendering bare = render(model_of("bare=1&width=200&height=150").scene(), true);
  EXPECT_EQ(bare.bubble_count, 0);
  EXPECT_FALSE(bare.d32_px);
  const cv::Mat labels = render(model_of("hood=0.5&size=30&width=200&height=150").scene(), true).labels;
  EXPECT_NEAR(cv::countNonZero(labels) / (CV_PI * 50 * 50), 0.98, 0.025);
}

TEST(FrothRender, LightScalesThePictureAndLeavesTheFroth) {
  const Rendering full = render(model_of("width=200&height=150&light=0.3").scene(), true);
  const Rendering half = render(model_of("width=200&height=150&light=0.15").scene(), true);
  EXPECT_NEAR(cv::mean(half.picture)[1] / cv::mean(full.picture)[1], 0.5, 0.01);
  EXPECT_EQ(largest_difference(full.labels, half.labels), 0);
}

TEST(FrothModel, PicturesMoveByTheTrueShift) {
  for (const char* motion :
       {"shear=0&speed=0.3&direction=30", "shear=0&speed=0.7&direction=200", "speed=0.5"}) {
    Model model = model_of(std::string("size=30&bursts=0&width=320&height=240&") + motion);
    const cv::Mat1f before = grey_of(model.scene());
    model.step();
    const Scene scene = model.scene();
    EXPECT_LT(cv::norm(small_shift(before, grey_of(scene)) - scene.shift_px), 0.05) << motion;
  }
}

TEST(FrothModel, RigidFrothDriftsAsAsked) {
  Model model = model_of("shear=0&speed=10&direction=120&width=64&height=64");
  model.step();
  EXPECT_LT(cv::norm(model.scene().shift_px - cv::Point2d(-5, 5 * std::sqrt(3))), 1e-6);
  model.set_speed_px(2);
  model.step();
  EXPECT_NEAR(cv::norm(model.scene().shift_px), 2, 1e-6);
}

TEST(FrothModel, NoBubbleAppearsOrVanishesInViewWithoutABurst) {
  Model model = model_of("look=random&size=50&bursts=0&shear=0&speed=40&direction=180&width=200&height=150");
  for (int frame = 0; frame < 20; ++frame) {
    const cv::Mat1w before = render(model.scene(), true).labels.colRange(40, 200);
    model.step();
    const cv::Mat1w after = render(model.scene(), true).labels.colRange(0, 160);
    const auto walls = [](const cv::Mat& labels) {
      return cv::Mat(labels.colRange(0, 159) != labels.colRange(1, 160));
    };
    // Slivers at the frame's edge fall below the least area, so a few pixels may differ.
    EXPECT_LT(cv::countNonZero(walls(before) != walls(after)), 20);
  }
}

TEST(FrothModel, StaysStationaryWhileItBurstsAndDrifts) {
  for (const char* speed : {"0", "25"}) {
    double early = 0;
    double late = 0;
    int bursts = 0;
    int merges = 0;
    for (int clip = 0; clip < 12; ++clip) {
      Model model =
          model_of(std::string("size=30&bursts=0.15&fps=4&width=200&height=150&speed=") + speed, clip);
      early += static_cast<double>(model.scene().bubbles.size());
      for (int frame = 0; frame < 20; ++frame) {
        model.step();
        const Scene scene = model.scene();
        bursts += scene.bursts;
        merges += scene.merges;
      }
      late += static_cast<double>(model.scene().bubbles.size());
    }
    EXPECT_NEAR(late / early, 1, 0.2) << speed;
    EXPECT_GT(bursts, 100);
    EXPECT_GT(merges, bursts);
  }
}

TEST(FrothPacking, CoalescenceKeepsArea) {
  Random random(3);
  std::vector<Bubble> bubbles{{.centre = {0, 0}, .radius = 3}, {.centre = {25, 0}, .radius = 4}};
  coalesce(bubbles, 100, random);
  ASSERT_EQ(bubbles.size(), 1);
  EXPECT_FLOAT_EQ(bubbles[0].radius, 5);
  EXPECT_NEAR(bubbles[0].centre.x, 16, 1e-5);
}

}  // namespace
}  // namespace oreflow::frothsim
