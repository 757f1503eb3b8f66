#include <cmath>
#include <map>
#include <numbers>
#include <opencv2/imgproc.hpp>

#include "box_mean.hpp"
#include "colour.hpp"
#include "glcm/glcm.hpp"
#include "support/footage.hpp"

namespace oreflow::testing {
namespace {

using features::measure_texture;
using features::Texture;

void expect_same(const std::optional<Texture>& found, const std::optional<Texture>& expected) {
  ASSERT_EQ(found.has_value(), expected.has_value());
  if (!found) return;
  EXPECT_NEAR(found->energy, expected->energy, 1e-10);
  EXPECT_NEAR(found->entropy, expected->entropy, 1e-10);
  EXPECT_NEAR(found->inertia, expected->inertia, 1e-8);
  EXPECT_NEAR(found->correlation, expected->correlation, 1e-10);
}

// From the definitions, pair by pair.
std::optional<Texture> plain_texture(const cv::Mat_<uint8_t>& gray, const cv::Mat_<uint8_t>& mask, int levels,
                                     int distance) {
  const auto inside = [&](cv::Point at) {
    return at.inside({{}, gray.size()}) && (mask.empty() || mask(at) != 0);
  };
  Texture mean;
  for (int direction = 0; direction < 4; ++direction) {
    const double angle = direction * std::numbers::pi / 4;
    const cv::Point offset(cvRound(distance * std::cos(angle)), cvRound(distance * std::sin(angle)));
    std::map<std::pair<int, int>, double> counts;
    double total = 0;
    double sum = 0;
    for (int index = 0; index < gray.size().area(); ++index) {
      const cv::Point at(index % gray.cols, index / gray.cols);
      if (!inside(at) || !inside(at + offset)) continue;
      const int i = gray(at) * levels / 256;
      const int j = gray(at + offset) * levels / 256;
      ++counts[{i, j}];
      ++counts[{j, i}];
      total += 2;
      sum += i + j;
    }
    if (total == 0) return std::nullopt;
    double variance = 0;
    double covariance = 0;
    for (const auto& [pair, count] : counts) {
      const double p = count / total;
      mean.energy += p * p / 4;
      mean.entropy -= p * std::log(p) / 4;
      mean.inertia += p * std::pow(pair.first - pair.second, 2) / 4;
      variance += p * std::pow(pair.first - sum / total, 2);
      covariance += p * (pair.first - sum / total) * (pair.second - sum / total);
    }
    mean.correlation += (variance > 0 ? covariance / variance : 1) / 4;
  }
  return mean;
}

// A view into a larger random picture.
cv::Mat random_view(cv::Size size, int type, int end, cv::RNG& random) {
  cv::Mat whole(size + cv::Size(5, 3), type);
  random.fill(whole, cv::RNG::UNIFORM, 0, end);
  return whole(cv::Rect({2, 1}, size));
}

TEST(Glcm, EqualsScikitImage) {
  cv::Mat_<uint8_t> gray(37, 53);
  for (int y = 0; y < gray.rows; ++y)
    for (int x = 0; x < gray.cols; ++x) gray(y, x) = (x * x + 3 * x * y + 7 * y) / 5 % 256;
  // graycoprops(graycomatrix(gray * levels >> 8, [distance], arange(4) * pi / 4, levels, symmetric=True,
  // normed=True), name).mean() for ASM, entropy, contrast and correlation.
  const std::vector<std::tuple<int, int, Texture>> references{
      {16, 1, {0.01603008931551, 4.320412275638, 16.45398879921, 0.6000450744385}},
      {8, 1, {0.05011247121527, 3.177194021339, 4.063440890092, 0.6029260472126}},
      {16, 3, {0.008333274568705, 4.995224880077, 32.93209189132, 0.1958447994943}},
      {64, 2, {0.001290392805132, 6.943290864946, 367.9811635513, 0.4439331127134}},
      {256, 1, {0.0003673806662924, 8.000572330246, 4252.738054183, 0.5993947972844}},
  };
  for (const auto& [levels, distance, texture] : references)
    expect_same(measure_texture(gray, {}, levels, distance), texture);
}

TEST(Glcm, CountsEveryPairOfAnyViewAndRegion) {
  for_each_instruction_set([] {
    cv::RNG random(1);
    for (int trial = 0; trial < 40; ++trial) {
      const cv::Size size(random.uniform(1, 90), random.uniform(1, 9));
      const cv::Mat gray = random_view(size, CV_8U, 256, random);
      const cv::Mat mask =
          trial % 2 == 0 ? cv::Mat() : random_view(size, CV_8U, random.uniform(2, 40), random);
      const int levels = random.uniform(2, 21);
      const int distance = trial % 5 == 0 ? random.uniform(2, 5) : 1;
      SCOPED_TRACE(trial);
      expect_same(measure_texture(gray, mask, levels, distance), plain_texture(gray, mask, levels, distance));
    }
  });
}

TEST(Glcm, NodeMeasuresAChessboardAndLeavesOnePixelEmpty) {
  Harness node("features.glcm", "{levels: 4}");
  const cv::Mat board = cv::repeat(cv::Mat_<uint8_t>({2, 2}, {0, 255, 255, 0}), 4, 4);
  EXPECT_EQ(node(Frame(board))["inertia"].number(), 4.5);  // 3² along rows and columns, 0 along diagonals
  EXPECT_TRUE(node(Frame(board(cv::Rect(0, 0, 1, 1))))["energy"].empty());
}

TEST(Colour, EqualsOpenCvsMeanOnAnyViewAndRegion) {
  for_each_instruction_set([] {
    cv::RNG random(2);
    for (int trial = 0; trial < 40; ++trial) {
      const cv::Size size(random.uniform(1, 200), random.uniform(4, 9));
      const cv::Mat picture = random_view(size, CV_8UC3, 256, random);
      const cv::Mat mask = trial % 2 == 0 ? cv::Mat() : random_view(size, CV_8U, 4, random);
      const cv::Vec3d found = features::mean_colour(picture, mask);
      for (int channel = 0; channel < 3; ++channel)
        EXPECT_NEAR(found[channel], cv::mean(picture, mask)[channel], 1e-9);
    }
  });
}

TEST(Colour, HoldsATallWhitePicture) {
  EXPECT_EQ(features::mean_colour(cv::Mat(700, 40, CV_8UC3, cv::Scalar::all(255)), {}), cv::Vec3d::all(255));
}

TEST(Colour, NodeNamesTheChannelsAndLeavesAnEmptyRegionEmpty) {
  Harness node("features.colour");
  const Frame frame(cv::Mat(3, 3, CV_8UC3, cv::Scalar(10, 20, 30)));
  const Result result = node(frame);
  EXPECT_EQ(result["red"].number(), 30);
  EXPECT_EQ(result["green"].number(), 20);
  EXPECT_EQ(result["blue"].number(), 10);
  EXPECT_TRUE(node(frame.within({0, 0, 3, 3}, cv::Mat::zeros(3, 3, CV_8U)))["red"].empty());
}

TEST(BoxMean, IsTheRoundedMeanWithTheEdgeRepeated) {
  for (const cv::Size size : {cv::Size(1, 1), cv::Size(3, 9), cv::Size(101, 40)})
    for (const int side : {5, 7}) {
      cv::Mat gray(size, CV_8U);
      cv::RNG(side).fill(gray, cv::RNG::UNIFORM, 0, 256);
      gray.rowRange(0, size.height / 4) = 255;
      cv::Mat expected;
      cv::boxFilter(gray, expected, CV_64F, {side, side}, {-1, -1}, true, cv::BORDER_REPLICATE);
      expected.convertTo(expected, CV_8U);
      for_each_instruction_set(
          [&] { EXPECT_EQ(cv::norm(features::box_mean(gray, side), expected), 0) << size; });
    }
}

}  // namespace
}  // namespace oreflow::testing
