#include <gmock/gmock.h>

#include <opencv2/imgproc.hpp>
#include <oreflow/bubbles.hpp>

#include "support/footage.hpp"

namespace oreflow::testing {
namespace {

using ::testing::ElementsAre;

struct Drawn {
  cv::Point2d centre;
  double semi_major;
  double semi_minor = semi_major;
  double degrees = 0;
  int gray = 100;
};

Bubbles draw(const std::vector<Drawn>& ellipses) {
  cv::Mat gray = cv::Mat::zeros(300, 403, CV_8U);
  cv::Mat labels = cv::Mat::zeros(gray.size(), CV_16U);
  int count = 0;
  for (const Drawn& ellipse : ellipses) {
    ++count;
    const cv::Point2d axis(std::cos(ellipse.degrees * CV_PI / 180), std::sin(ellipse.degrees * CV_PI / 180));
    for (int y = 0; y < gray.rows; ++y)
      for (int x = 0; x < gray.cols; ++x) {
        const cv::Point2d offset = cv::Point2d(x, y) - ellipse.centre;
        if (std::hypot(offset.dot(axis) / ellipse.semi_major, offset.cross(axis) / ellipse.semi_minor) >= 1)
          continue;
        labels.at<uint16_t>(y, x) = count;
        gray.at<uint8_t>(y, x) = ellipse.gray;
      }
  }
  return {Frame(gray), labels, count};
}

double value(const Result& result, const char* column) { return result[column].number().value(); }
Setup shifts() { return {.input_columns = {{"shift_x_px"}, {"shift_y_px"}}}; }
Setup sizes() { return {.input_columns = {{"size_mu"}, {"size_sigma"}}}; }
Record pair(double first, double second) { return {{0, first}, {1, second}}; }

TEST(Ellipses, FollowTheFormulasAtAnyAngle) {
  for (const double degrees : {0, 30, -70}) {
    const Result found =
        Harness("features.ellipses")(draw({{{100.3, 100.2}, 60, 30, degrees}, {{300.4, 200.1}, 40}}));
    EXPECT_NEAR(value(found, "ellipse_area_px2"), CV_PI * (60 * 30 + 40 * 40) / 2, 15);
    EXPECT_NEAR(value(found, "ellipse_perimeter_px"), (2 * CV_PI * 30 + 4 * (60 - 30) + 2 * CV_PI * 40) / 2,
                0.5);
    EXPECT_NEAR(value(found, "mean_diameter_px"), std::sqrt(60 * 30) + 40, 0.2);
  }
}

TEST(Brightness, ByTheProseAndByEquation17) {
  cv::Mat labels = (cv::Mat_<uint16_t>(1, 9) << 1, 1, 0, 2, 2, 2, 2, 2, 2);
  cv::Mat gray = (cv::Mat_<uint8_t>(1, 9) << 90, 110, 255, 106, 106, 106, 106, 106, 106);
  const Result found = Harness("features.brightness")(Bubbles{Frame(gray), labels, 2});
  EXPECT_DOUBLE_EQ(value(found, "brightness"), 103.0 / 4);
  EXPECT_DOUBLE_EQ(value(found, "damped_brightness"), (100 + 106) / (1 + 9.0) * (2 + 6) / (1 + 4.0) / 2);
}

TEST(SizeDistribution, IsFittedAndCounted) {
  const Bubbles bubbles =
      draw({{{50.3, 50.2}, 11}, {{150.3, 150.2}, 44}, {{300.3, 150.2}, 44}, {{50.3, 250.2}, 11}});
  const Result fit = Harness("features.lognormal")(bubbles);
  EXPECT_NEAR(value(fit, "size_mu"), std::log(44), 0.005);
  EXPECT_NEAR(value(fit, "size_sigma"), std::log(2), 0.005);
  std::vector<double> expected(40);
  expected[22 / 5] = expected[88 / 5] = 2;
  EXPECT_EQ(Harness("features.size_counts")(bubbles)["size_counts"], Cell(expected));
  EXPECT_THAT(
      *Harness("features.size_counts", "{bins: 3, max_diameter_px: 45}")(bubbles)["size_counts"].vector(),
      ElementsAre(0, 2, 2));
}

TEST(BubbleFeatures, AreEmptyWithoutBubblesAndRefuseWrongLabels) {
  for (const char* type : {"features.ellipses", "features.brightness", "features.lognormal"}) {
    const Result found = Harness(type)(draw({}));
    for (const ColumnInfo& column : found.columns) EXPECT_TRUE(found[column.name].empty()) << column.name;
    Bubbles wrong = draw({{{50, 50}, 9}, {{90, 50}, 9}, {{130, 50}, 9}});
    for (const int count : {2, 4}) {
      wrong.count = count;
      EXPECT_THROW(Harness{type}(wrong), std::invalid_argument);
    }
  }
}

TEST(Bursts, AreWhatVanishesAwayFromTheBorder) {
  const Drawn stays{{100, 100}, 40};
  const Drawn leaves{{370, 50}, 20};
  const Bubbles before = draw({stays, leaves, {{200, 200}, 20}, {{100, 220}, 21}});
  const Bubbles after = draw({{{150, 110}, 38}});
  Harness node("features.bursts", "{}", shifts());
  EXPECT_TRUE(node(before, pair(50, 10))["burst_count"].empty());
  const Result found = node(after, pair(50, 10));
  EXPECT_EQ(value(found, "burst_count"), 2);
  // Equation 18: the axes 40 and 42 have a variance of 1, and the longest is 80.
  const auto term = [](double radius) {
    return radius * radius / (1600 + 400 + 400 + 441) * (1 - std::exp(-std::pow(radius / 40, 2) / 2));
  };
  EXPECT_NEAR(value(found, "burst_rate_pct") / (100 * (term(20) + term(21)) / 4), 1, 0.15);

  EXPECT_EQ(value(node(after, pair(0, 0)), "burst_rate_pct"), 0);
  EXPECT_TRUE(node(after, Record())["burst_rate_pct"].empty());
  EXPECT_EQ(value(node(draw({}), pair(0, 0)), "burst_rate_pct"), 100) << "one burst has no variance";
}

TEST(Bursts, MatchTheSimulatorsEventsOnItsOwnBubbles) {
  for (const char* rate : {"0", "1"}) {
    Harness source("source.frames",
                   std::string("{uri: 'sim:froth?frames=12&width=480&height=360&size=40&spread=0.2&bursts=") +
                       rate + "'}");
    Harness node("features.bursts", "{}", shifts());
    double found = 0;
    double bursts = 0;
    double merges = 0;
    while (const std::optional<Result> shot = source.read()) {
      const Record shift{{0, (*shot)["true_shift_x_px"]}, {1, (*shot)["true_shift_y_px"]}};
      found += node(shot->get<Bubbles>(2), shift)["burst_count"].number().value_or(0);
      bursts += (*shot)["true_bursts"].number().value_or(0);
      merges += (*shot)["true_merges"].number().value_or(0);
    }
    EXPECT_GE(found, 0.5 * bursts) << rate;
    EXPECT_LE(found, bursts + 2 * merges) << rate;
  }
}

TEST(Sharpness, IsTheSquaredSlopeAndFallsWithBlur) {
  cv::Mat ramp(40, 60, CV_8U);
  for (int y = 0; y < ramp.rows; ++y)
    for (int x = 0; x < ramp.cols; ++x) ramp.at<uint8_t>(y, x) = 2 * x + 3 * y;
  const cv::Mat mask = disc_mask(ramp.size(), {30, 20}, 15);
  ramp.setTo(0, mask == 0);
  Harness node("features.sharpness");
  EXPECT_DOUBLE_EQ(value(node(Frame(ramp).within({{}, ramp.size()}, mask)), "tenengrad"), 2 * 2 + 3 * 3);
  const cv::Mat sharp = blobs({100, 80}, 1);
  cv::Mat soft;
  cv::GaussianBlur(sharp, soft, {}, 2);
  EXPECT_LT(value(node(Frame(soft)), "tenengrad"), 0.5 * value(node(Frame(sharp)), "tenengrad"));
}

TEST(Transit, IsSevenFramesOnTheZincMethodsPictureAtItsSpeed) {
  const Frame frame(cv::Mat::zeros(518, 692, CV_8U));
  Harness node("features.transit", "{}", shifts());
  // Six steps of 75 px leave the last sub-block whole, at rows 450 to 486. The seventh does not.
  for (int i = 0; i < 7; ++i) EXPECT_EQ(value(node(frame, pair(20, 75)), "transit_frames"), 7);
  EXPECT_EQ(value(node(frame, pair(-200, 0)), "transit_frames"), 4) << "a new block";
  ++node.sample.clip;
  EXPECT_TRUE(node(frame, pair(0, 0))["transit_frames"].empty());
}

TEST(SizeTrend, GivesFourteenValuesEverySecondFrame) {
  Harness node("features.size_trend", "{}", sizes());
  EXPECT_EQ(node.setup().lookback_samples, 7);
  for (int i = 0; i < 8; ++i) EXPECT_EQ(node(pair(3 * i, 4 * i)).skipped(), i != 6);
  const Result found = node(pair(21 + 6, 28 + 8));
  EXPECT_THAT(*found["core_feature"].vector(),
              ElementsAre(6, 8, 9, 12, 12, 16, 15, 20, 18, 24, 21, 28, 27, 36));
  EXPECT_DOUBLE_EQ(value(found, "change_factor"), (5 * 5 + 10) / 6.0);
  EXPECT_DOUBLE_EQ(value(found, "stability_factor"), 10 / (35 / 6.0));
  EXPECT_EQ(found.verdict.quality, Quality::good);
}

TEST(SizeTrend, AStillWindowIsSteadyAndAJumpIsUncertain) {
  Harness node("features.size_trend", "{stride: 1}", sizes());
  for (int i = 0; i < 6; ++i) node(pair(3, 1));
  const Result still = node(pair(3, 1));
  EXPECT_EQ(value(still, "change_factor"), 0);
  EXPECT_EQ(value(still, "stability_factor"), 1);
  const Result jumped = node(pair(4, 1));
  EXPECT_DOUBLE_EQ(value(jumped, "stability_factor"), 6);
  EXPECT_EQ(jumped.verdict.quality, Quality::uncertain);
}

TEST(SizeTrend, NoWindowSpansAGapOrForgetsADoubt) {
  Harness node("features.size_trend", "{frames: 2, stride: 1}", sizes());
  node.verdict = {Quality::uncertain, "blur"};
  node(pair(1, 1));
  node.verdict = {};
  EXPECT_EQ(node(pair(1, 1)).verdict.reason, "blur");
  EXPECT_TRUE(node(Record())["core_feature"].empty());
  EXPECT_TRUE(node(pair(1, 1)).skipped());
  node.after_error = true;
  EXPECT_TRUE(node(pair(1, 1)).skipped());
  ++node.sample.clip;
  EXPECT_TRUE(node(pair(1, 1)).skipped());
}

TEST(Resize, KeepsTheRegionAndTheScaleOnlyWithTheShape) {
  const cv::Size size(800, 600);
  const Frame frame =
      Frame(blobs(size, 2)).within({{}, size}, disc_mask(size, {400, 300}, 200)).with_scale(0.5);
  const Frame square = Harness("filter.resize", "{width: 600, height: 600}")(frame).get<Frame>();
  EXPECT_EQ(square.size(), cv::Size(600, 600));
  EXPECT_NEAR(square.area() / frame.area(), 0.75, 0.01);
  EXPECT_FALSE(square.mm_per_px());
  EXPECT_EQ(Harness("filter.resize", "{width: 400, height: 300}")(frame).get<Frame>().mm_per_px(), 1);
}

}  // namespace
}  // namespace oreflow::testing
