#include <gtest/gtest.h>
#include <hwy/targets.h>

#include <numbers>
#include <opencv2/imgproc.hpp>
#include <oreflow/testing.hpp>

#include "bandpass.hpp"
#include "local_patterns.hpp"
#include "measuring.hpp"

namespace oreflow::testing {
namespace {

using namespace appearance;
using Plane = cv::Mat_<float>;

constexpr std::array kNodes{"features.chromaticity", "features.bandpass", "features.local_patterns"};

// Coloured blobs, spread over `darkest` to `brightest`.
cv::Mat blobs(cv::Size size, int seed, double darkest = 40, double brightest = 250) {
  cv::Mat coarse(size / 5 + cv::Size(2, 2), CV_32FC1), grey, picture;
  cv::RNG(seed).fill(coarse, cv::RNG::UNIFORM, darkest, brightest);
  cv::resize(coarse, grey, size);
  cv::merge(std::vector<cv::Mat>{grey * 0.85, grey * 0.92, grey}, picture);
  picture.convertTo(picture, CV_8U);
  return picture;
}

cv::Mat disc(cv::Size size) {
  cv::Mat mask = cv::Mat::zeros(size, CV_8U);
  cv::circle(mask, size / 2, size.height / 2, 255, cv::FILLED);
  return mask;
}

Frame masked(const cv::Mat& picture, const cv::Mat& mask) {
  return Frame(picture).within({{}, picture.size()}, mask);
}

double largest_change(const char* type, const Frame& before, const Frame& after,
                      const std::string& params = "{}") {
  return cv::norm(features(type, before, params), features(type, after, params), cv::NORM_INF);
}

Plane plane_of(const Shading& shading) {
  Plane plane(shading.size());
  for (int y = 0; y < plane.rows; ++y) std::copy_n(shading.row(y), plane.cols, plane[y]);
  return plane;
}

// Calls `check(shading, windows)` with every 3×3 window inside the region, for masks, widths that end
// at every place in a vector, and each instruction set.
template <class Check>
void for_many_shadings(Check check) {
  for (int width = 30; width < 64; width += 2) {
    const cv::Size size(width + width % 4 / 2, 27);
    const Shading shading(masked(blobs(size, width), width % 3 == 0 ? disc(size) : cv::Mat()), 0.2);
    const Plane plane = plane_of(shading);
    std::vector<cv::Matx33f> windows;
    for (int y = 0; y + 2 < plane.rows; ++y)
      for (int x = 0; x + 2 < plane.cols; ++x)
        if (const Plane window = plane(cv::Rect(x, y, 3, 3)).clone(); cv::checkRange(window))
          windows.emplace_back(window[0]);
    for (const int64_t target : hwy::SupportedAndGeneratedTargets()) {
      SCOPED_TRACE(std::string(hwy::TargetName(target)) + ", width " + std::to_string(size.width));
      hwy::SetSupportedTargetsForTest(target);
      check(shading, windows);
    }
    hwy::SetSupportedTargetsForTest(0);
  }
}

TEST(Shading, IsTheLogarithmOverTheMedianWithHighlightsCutDown) {
  // One pixel of each level from 1 to 200: the median is 100.5, and a fifth lies above 160.5.
  cv::Mat_<uint8_t> picture(10, 20);
  for (int i = 0; i < 200; ++i) picture(i) = i * 37 % 200 + 1;
  Plane expected;
  picture.convertTo(expected, CV_32F);
  cv::log(cv::min(expected, 160.5) / 100.5, expected);
  cv::resize(expected, expected, {10, 5}, 0, 0, cv::INTER_AREA);
  const Shading shading(Frame(picture), 0.2);
  EXPECT_LT(cv::norm(plane_of(shading), expected, cv::NORM_INF), 1e-5);
  cv::resize(expected.rowRange(0, 4), expected, {5, 2}, 0, 0, cv::INTER_AREA);
  EXPECT_LT(cv::norm(plane_of(shading.halved()), expected, cv::NORM_INF), 1e-5);
}

TEST(Bandpass, EqualsItsDefinition) {
  for_many_shadings([](const Shading& shading, const std::vector<cv::Matx33f>& windows) {
    std::array<std::vector<double>, kResponses> responses;
    for (const cv::Matx33d at : windows) {
      const double xx = at.dot({0, 0, 0, 1, -2, 1, 0, 0, 0});
      const double yy = at.dot({0, 1, 0, 0, -2, 0, 0, 1, 0});
      const double xy = at.dot({1, 0, -1, 0, 0, 0, -1, 0, 1}) / 4;
      cv::Vec2d curvatures;
      cv::eigen(cv::Matx22d(xx, xy, xy, yy), curvatures);
      responses[kLevel].push_back(at(1, 1));
      responses[kSlope].push_back(std::sqrt(std::hypot(at(1, 2) - at(1, 0), at(2, 1) - at(0, 1))));
      responses[kDome].push_back(std::sqrt(std::max(-xx - yy, 0.0)));
      responses[kValley].push_back(std::sqrt(std::max(xx + yy, 0.0)));
      responses[kRidge].push_back(std::sqrt(curvatures[0] - curvatures[1]));
    }
    const ResponseMoments found = measure_responses(shading).value();
    for (int i = 0; i < kResponses; ++i) {
      cv::Scalar mean, deviation;
      cv::meanStdDev(responses[i], mean, deviation);
      EXPECT_NEAR(found.mean[i], mean[0], 1e-4) << i;
      EXPECT_NEAR(found.deviation[i], deviation[0], 1e-4) << i;
    }
  });
}

TEST(LocalPatterns, EqualTheirDefinition) {
  constexpr float kThreshold = 0.05F;
  const auto pattern_of = [](const cv::Matx33f& window) {
    constexpr std::array kRing{0, 1, 2, 5, 8, 7, 6, 3};
    const auto is_set = [&](int place) { return window.val[kRing[place % 8]] > window(1, 1) + kThreshold; };
    int set = 0;
    int arcs = 0;
    for (int place = 0; place < 8; ++place) {
      set += is_set(place);
      arcs += is_set(place) && !is_set(place + 1);
    }
    return arcs > 1 ? 9 : set;
  };
  for_many_shadings([&](const Shading& shading, const std::vector<cv::Matx33f>& windows) {
    LocalPatterns expected{};
    for (const cv::Matx33f& window : windows) {
      expected.brighter[pattern_of(window)] += 1.0 / windows.size();
      expected.darker[pattern_of(-window)] += 1.0 / windows.size();
    }
    const LocalPatterns found = count_patterns(shading, kThreshold).value();
    EXPECT_LT(cv::norm(found.brighter, expected.brighter), 1e-9);
    EXPECT_LT(cv::norm(found.darker, expected.darker), 1e-9);
  });
}

TEST(Bandpass, PeaksAtTheScaleOfTheStripes) {
  for (int scale = 0; scale < 3; ++scale) {
    const double period_px = 8 << scale;  // four pixels of that scale
    cv::Mat_<uint8_t> stripes(64, 512);
    for (int i = 0; i < stripes.size().area(); ++i)
      stripes(i) = cvRound(100 * std::exp(0.5 * std::sin(2 * std::numbers::pi * i / period_px)));
    const std::vector<double> slope = *Harness("features.bandpass")(Frame(stripes))["slope"].vector();
    EXPECT_EQ(std::max_element(slope.begin(), slope.end()) - slope.begin(), scale);
    EXPECT_EQ(*Harness("features.bandpass", "{finest: 2, scales: 2}")(Frame(stripes))["slope"].vector(),
              std::vector(slope.begin() + 1, slope.begin() + 3));
  }
}

TEST(Chromaticity, GivesEachBandItsColourAndLeavesOutHighlights) {
  cv::Mat_<cv::Vec3b> picture(10, 10, {0, 255, 255});
  picture.rowRange(0, 4) = cv::Vec3b(90, 100, 110);
  picture.rowRange(4, 8) = cv::Vec3b(30, 20, 50);
  const std::vector<double> expected{30.0 / 100, 10.0 / 300, (10.0 / 100 - 10.0 / 300) / 2};
  EXPECT_LT(cv::norm(features("features.chromaticity", Frame(picture), "{bands: 2}"), expected), 1e-12);
}

TEST(Chromaticity, IsZeroForGreyAndUnknownForBlack) {
  EXPECT_EQ(features("features.chromaticity", Frame(cv::Mat(9, 9, CV_8U, 70))), std::vector<double>(5, 0));
  EXPECT_TRUE(features("features.chromaticity", Frame(cv::Mat::zeros(9, 9, CV_8UC3))).empty());
}

TEST(Appearance, KeepsItsValuesWhenTheLightChanges) {
  const cv::Mat picture = blobs({800, 600}, 1);
  for (const char* type : kNodes)
    for (const double light : {0.7, 1.3})
      EXPECT_LT(largest_change(type, Frame(picture), Frame(picture * light)), 0.01) << type << " " << light;
}

TEST(Appearance, IgnoresHighlightsThatBurnOut) {
  cv::Mat picture = blobs({400, 300}, 2, 40, 150);
  const cv::Mat glints = blobs(picture.size(), 3, 0, 255);
  cv::Mat where;
  cv::extractChannel(glints > 190, where, 2);
  glints.copyTo(picture, where);
  const Frame before(picture);
  const Frame after(picture * 1.6);
  for (const char* type : kNodes) {
    EXPECT_LT(largest_change(type, before, after), 0.01) << type;
    if (type != kNodes[0]) {
      EXPECT_GT(largest_change(type, before, after, "{highlights: 0}"), 0.01) << type;
    }
  }
}

TEST(Appearance, SeesNothingOutsideTheRegion) {
  const cv::Mat picture = blobs({301, 203}, 4);
  const cv::Mat mask = disc(picture.size());
  cv::Mat other(picture.size(), CV_8UC3, cv::Scalar(255, 0, 90));
  picture.copyTo(other, mask);
  const cv::Rect box(7, 5, 201, 150);
  for (const char* type : kNodes) {
    EXPECT_EQ(features(type, masked(picture, mask)), features(type, masked(other, mask))) << type;
    EXPECT_NE(features(type, Frame(picture)), features(type, Frame(other))) << type;
    EXPECT_EQ(features(type, Frame(picture).within(box)), features(type, Frame(picture(box).clone())))
        << type;
    EXPECT_TRUE(features(type, masked(picture, cv::Mat::zeros(picture.size(), CV_8U))).empty()) << type;
  }
}

TEST(Appearance, LeavesUnknownTheScalesThatAPictureIsTooSmallFor) {
  for (const int width : {1, 2, 5, 6, 11, 12, 47, 48})
    for (const int height : {1, 6, 13, 50}) {
      const Frame frame(blobs({width, height}, width));
      const auto known = [&](const char* type) {
        const std::vector<double> values = features(type, frame);
        return std::count_if(values.begin(), values.end(), [](double value) { return std::isfinite(value); });
      };
      int scales = 0;
      while (scales < 4 && std::min(width, height) >= 6 << scales) ++scales;
      SCOPED_TRACE(frame.size());
      EXPECT_EQ(known("features.chromaticity"), 5);
      EXPECT_EQ(known("features.bandpass"), 9 * scales);
      EXPECT_EQ(known("features.local_patterns"), 20 * scales);
    }
}

}  // namespace
}  // namespace oreflow::testing
