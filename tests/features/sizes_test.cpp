#include <numbers>
#include <opencv2/imgproc.hpp>
#include <oreflow/bubbles.hpp>

#include "bubble_sizes.hpp"
#include "label_census.hpp"
#include "support/footage.hpp"

namespace oreflow::testing {
namespace {

using features::BubbleSizes;
using features::measure_bubbles;
using std::numbers::pi;

void draw_disc(cv::Mat_<uint16_t>& labels, cv::Point2d centre, double diameter, int label) {
  const int reach = cvCeil(diameter / 2) + 1;
  const cv::Rect box = cv::Rect(cv::Point(centre) - cv::Point(reach, reach), cv::Size(2 * reach, 2 * reach)) &
                       cv::Rect({}, labels.size());
  for (int y = box.y; y < box.br().y; ++y)
    for (int x = box.x; x < box.br().x; ++x)
      if (std::hypot(x - centre.x, y - centre.y) < diameter / 2) labels(y, x) = label;
}

TEST(Sizes, FollowTheirDefinitionsForWholeDiscs) {
  cv::Mat_<uint16_t> labels = cv::Mat_<uint16_t>::zeros(120, 520);
  for (int i = 1; i <= 5; ++i) draw_disc(labels, {100.0 * i - 50.3, 60.2}, 18 * i, i);
  const BubbleSizes sizes = measure_bubbles(labels, 5);
  EXPECT_EQ(sizes.count, 5);
  EXPECT_NEAR(sizes.d10_px, 18, 0.2);
  EXPECT_NEAR(sizes.d50_px, 54, 0.2);
  EXPECT_NEAR(sizes.d90_px, 90, 0.2);
  EXPECT_NEAR(sizes.d32_px, 18 * 225.0 / 55, 0.2);
  EXPECT_NEAR(sizes.mean_area_px2, pi / 4 * 18 * 18 * 11, 5);
  EXPECT_NEAR(sizes.mean_perimeter_px, pi * 54, 1);
  std::vector<double> histogram(BubbleSizes::kBins);
  for (const int bin : {6, 8, 9, 10, 10}) histogram[bin] += 0.2;  // floor(2 log2(d / 2))
  EXPECT_EQ(sizes.histogram, histogram);
}

TEST(Sizes, CompleteADiscThatAnyBorderCuts) {
  cv::Mat slanted = cv::Mat::zeros(400, 400, CV_8U);
  cv::fillConvexPoly(slanted, std::vector<cv::Point>{{0, 100}, {400, 300}, {400, 400}, {0, 400}}, 255);
  for (const double inward : {-15, 0, 20, 45}) {
    cv::Mat_<uint16_t> by_picture = cv::Mat_<uint16_t>::zeros(400, 400);
    cv::Mat_<uint16_t> by_region = by_picture.clone();
    draw_disc(by_picture, {inward, 200}, 100, 1);
    draw_disc(by_region, {200, 200 + inward}, 100, 1);
    EXPECT_NEAR(measure_bubbles(by_picture, 1).d32_px, 100, 4) << inward;
    EXPECT_NEAR(measure_bubbles(by_region, 1, slanted).d32_px, 100, 4) << inward;
  }
}

TEST(Sizes, AreNearlyUnbiasedWhereMostBubblesAreCut) {
  constexpr int kDiameter = 120;
  cv::Mat_<uint16_t> field = cv::Mat_<uint16_t>::zeros(720, 720);
  for (int i = 0; i < 36; ++i)
    draw_disc(field, cv::Point(i % 6, i / 6) * kDiameter + cv::Point(60, 60), kDiameter, i + 1);
  cv::RNG random(3);
  for (int trial = 0; trial < 30; ++trial) {
    const cv::Rect window(random.uniform(0, 360), random.uniform(0, 360), 320, 240);
    const BubbleSizes sizes = measure_bubbles(field(window), 36);
    EXPECT_NEAR(sizes.d32_px, kDiameter, 0.08 * kDiameter);
    EXPECT_NEAR(sizes.d50_px, kDiameter, 0.08 * kDiameter);
  }
}

TEST(Sizes, CensusEqualsACountPixelByPixel) {
  for_each_instruction_set([] {
    cv::RNG random(4);
    for (const int width : {1, 2, 63, 64, 65, 128, 150}) {
      cv::Mat_<uint16_t> whole(7, width + 3);
      random.fill(whole, cv::RNG::UNIFORM, 0, 4);
      const cv::Mat_<uint16_t> labels = whole(cv::Rect(1, 1, width, 5));
      features::LabelCensus expected{std::vector<int>(4)};
      const auto step = [&](int a, int b) { expected.crossings += a == b ? 0 : (a != 0) + (b != 0); };
      for (int y = 0; y < labels.rows; ++y) {
        for (int x = 0; x < width; ++x) {
          ++expected.area_px[labels(y, x)];
          if (x > 0) step(labels(y, x), labels(y, x - 1));
          if (y > 0) step(labels(y, x), labels(y - 1, x));
        }
      }
      const features::LabelCensus census = features::take_census(labels, 3);
      EXPECT_EQ(census.area_px, expected.area_px);
      EXPECT_EQ(census.crossings, expected.crossings);
    }
  });
}

TEST(Sizes, RefuseALabelPastTheCount) {
  EXPECT_THROW(measure_bubbles(cv::Mat(4, 4, CV_16U, cv::Scalar(900)), 2), std::invalid_argument);
}

TEST(Sizes, NodeScalesToMillimetresAndLeavesNoBubblesEmpty) {
  Harness node("features.bubbles", "{}", {.traits = {std::string(kCalibrated)}});
  const Frame frame = Frame(cv::Mat(100, 100, CV_8U, cv::Scalar(0))).with_scale(0.5);
  cv::Mat_<uint16_t> labels = cv::Mat_<uint16_t>::zeros(100, 100);
  const Result none = node(Bubbles{frame, labels, 0});
  EXPECT_EQ(none["bubble_count"].number(), 0);
  EXPECT_TRUE(none["d32_px"].empty());
  EXPECT_TRUE(none["size_histogram"].empty());

  labels(cv::Rect(10, 10, 20, 20)) = 1;
  const Result one = node(Bubbles{frame, labels, 1});
  EXPECT_EQ(one["mean_area_mm2"].number(), 100);
  EXPECT_NEAR(one["d50_mm"].number().value(), 20 / std::sqrt(pi), 1e-9);
}

}  // namespace
}  // namespace oreflow::testing
