#include <gmock/gmock.h>

#include <cmath>
#include <oreflow/frame.hpp>
#include <oreflow/testing.hpp>

namespace oreflow::testing {
namespace {

auto near(const std::vector<double>& values) {
  return ::testing::Pointwise(::testing::DoubleNear(1e-9), values);
}

// Upright stripes, black and white in turn.
cv::Mat stripes(int width_px, cv::Size size = {34, 20}) {
  cv::Mat picture = cv::Mat::zeros(size, CV_8U);
  for (int x = 0; x < size.width; ++x)
    if (x / width_px % 2 == 1) picture.col(x) = 255;
  return picture;
}

TEST(WaveletGlcm, EachBandHoldsItsOwnStructure) {
  // Every other 2×2 block has an upright edge: detail across alternates between 0 and the largest,
  // and the approximation between levels 0 and 8. Three of the four directions cross those stripes.
  cv::Mat picture = cv::Mat::zeros(20, 34, CV_8U);
  for (int x = 2; x < picture.cols; x += 4) picture.col(x) = 255;
  Harness node("features.wavelet_glcm", "{scales: 1}");
  const auto inertias = [&](const cv::Mat& gray) {
    const std::vector<double> values = *node(Frame(gray))["wavelet_glcm"].vector();
    return std::vector{values.at(2), values.at(6), values.at(10), values.at(14)};
  };
  EXPECT_THAT(inertias(picture), near({0.75 * 8 * 8, 0.75 * 15 * 15, 0, 0}));
  EXPECT_THAT(inertias(picture.t()), near({0.75 * 8 * 8, 0, 0.75 * 15 * 15, 0}));

  const Result wide = Harness("features.wavelet_glcm", "{scales: 2}")(Frame(stripes(4)));
  EXPECT_NEAR(wide["wavelet_glcm"].vector()->at(16 + 2), 0.75 * 15 * 15, 1e-9);
}

TEST(ComplexNetwork, CountsLinksWithinAndBetweenFrames) {
  Harness node("features.complex_network", "{frames: 3, radius: 2, thresholds: [254, 255], halvings: 0}");
  const cv::Mat lines = stripes(1);
  EXPECT_TRUE(node(Frame(lines)).skipped());
  EXPECT_TRUE(node(Frame(lines)).skipped());
  // Of 12 neighbours in the frame, 6 are alike. Of 9 in the frame before, 3 are, or 6 once it is inverted.
  EXPECT_THAT(*node(Frame(255 - lines))["pixel_degrees"].vector(),
              near({0.5, 1, 0, 1, 1, 0, 0.5, 1, 0, 1, 1, 0}));
  EXPECT_NEAR(node(Frame(lines))["pixel_degrees"].vector()->at(6), 6.0 / 9, 1e-9);
  EXPECT_TRUE(node(Frame(stripes(1, {20, 20}))).skipped());

  // A quarter of the pixels changed, so the degrees between frames are 0 or 1.
  Harness pair("features.complex_network", "{frames: 2, radius: 1, thresholds: 0, halvings: 0}");
  cv::Mat changed = cv::Mat::zeros(6, 6, CV_8U);
  pair(Frame(changed.clone()));
  changed.row(2) = 1;
  const std::vector<double> values = *pair(Frame(changed))["pixel_degrees"].vector();
  EXPECT_THAT(std::vector(values.begin() + 3, values.end()),
              near({0.75, 0.625, -0.75 * std::log(0.75) - 0.25 * std::log(0.25)}));
}

TEST(BaselineTextures, SeeOnlyTheRegionAndAreEmptyForTinyFrames) {
  cv::Mat mask = cv::Mat::zeros(64, 64, CV_8U);
  mask({5, 7, 50, 41}) = 1;
  cv::Mat noise(64, 64, CV_8U);
  cv::RNG(1).fill(noise, cv::RNG::UNIFORM, 0, 256);
  cv::Mat cleared = cv::Mat::zeros(64, 64, CV_8U);
  noise.copyTo(cleared, mask);
  for (const char* type : {"features.wavelet_glcm", "features.complex_network"}) {
    const auto measured = [&](const Frame& frame) {
      Harness node(type);
      node(frame);
      node(frame);
      return node(frame).get<Record>()[0];
    };
    const Cell inside = measured(Frame(noise).within({0, 0, 64, 64}, mask));
    EXPECT_FALSE(inside.empty()) << type;
    EXPECT_TRUE(inside == measured(Frame(cleared).within({0, 0, 64, 64}, mask))) << type;
    for (const cv::Size size : {cv::Size(1, 1), {64, 1}, {3, 64}, {8, 8}})
      EXPECT_TRUE(measured(Frame(noise({{}, size}))).empty()) << type << size;
  }
}

}  // namespace
}  // namespace oreflow::testing
