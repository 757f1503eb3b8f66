// Accuracy on the shared data. Each test prints its figure.
#include <fmt/core.h>

#include <opencv2/imgcodecs.hpp>
#include <opencv2/imgproc.hpp>

#include "support/footage.hpp"
#include "support/segmentation_scores.hpp"
#include "watershed/segment.hpp"

namespace oreflow::testing {
namespace {

using watershed::segment;

cv::Mat read_frame(const std::string& name) {
  const std::size_t mark = name.find('#');
  const std::size_t index = mark == std::string::npos ? 0 : std::stoul(name.substr(mark + 1));
  return read_clip(shared_data(name.substr(0, mark)), index + 1).at(index);
}

double d32_px(const cv::Mat& gray) {
  const std::vector<int> areas = label_areas(segment(gray).labels);
  double cubes = 0;
  double squares = 0;
  for (std::size_t label = 1; label < areas.size(); ++label) {
    const double diameter = 2 * std::sqrt(areas[label] / CV_PI);
    cubes += std::pow(diameter, 3);
    squares += std::pow(diameter, 2);
  }
  return cubes / squares;
}

double median_d32_ratio(const Clip& clip, const std::function<cv::Mat(const cv::Mat&)>& change) {
  std::vector<double> ratios;
  for (const cv::Mat& gray : clip) ratios.push_back(d32_px(change(gray)) / d32_px(gray));
  std::sort(ratios.begin(), ratios.end());
  fmt::print("median D32 ratio {:.3f}\n", ratios[ratios.size() / 2]);
  return ratios[ratios.size() / 2];
}

TEST(WatershedFootage, RecoversTheRealBubbles) {
  SKIP_WITHOUT_SHARED_DATA();
  int recovered = 0;
  int total = 0;
  for (const auto& [name, boxes] : read_bubble_boxes(shared_data("bubbles.csv"))) {
    const cv::Mat labels = segment(read_frame(name)).labels;
    for (const cv::Rect& box : boxes) recovered += is_recovered(labels, box) ? 1 : 0;
    total += boxes.size();
  }
  fmt::print("recovered {} of {}\n", recovered, total);
  EXPECT_GT(recovered, 0.88 * total);
}

TEST(WatershedFootage, MatchesTheSyntheticMasks) {
  SKIP_WITHOUT_SHARED_DATA();
  std::vector<double> scores;
  for (const auto& file : std::filesystem::directory_iterator(shared_data("masks/frames"))) {
    const cv::Mat truth =
        cv::imread(shared_data("masks/truth") / file.path().filename(), cv::IMREAD_UNCHANGED);
    const watershed::Segmentation found = segment(cv::imread(file.path(), cv::IMREAD_GRAYSCALE));
    if (cv::countNonZero(truth) == 0)
      EXPECT_EQ(found.count, 0);
    else
      scores.push_back(average_precision(found.labels, truth));
  }
  fmt::print("AP {:.3f}\n", cv::mean(scores)[0]);
  EXPECT_GE(cv::mean(scores)[0], 0.50);
}

TEST(WatershedFootage, SizesDoNotChangeWithTheLight) {
  SKIP_WITHOUT_SHARED_DATA();
  for (const Clip& clip : real_clips())
    EXPECT_NEAR(median_d32_ratio(clip, [](const cv::Mat& gray) { return lit(gray, 0.8); }), 1, 0.03);
}

TEST(WatershedFootage, SizesHalveWithTheFrame) {
  SKIP_WITHOUT_SHARED_DATA();
  const auto halved = [](const cv::Mat& gray) { return Frame(gray).gray_level(1).clone(); };
  for (const Clip& clip : real_clips()) EXPECT_NEAR(median_d32_ratio(clip, halved), 0.5, 0.5 * 0.15);
}

TEST(WatershedFootage, ThePortholesHoodIsNoBubble) {
  SKIP_WITHOUT_SHARED_DATA();
  const cv::Rect hood(0, 0, 70, 100);
  double share = 0;
  for (const cv::Mat& gray : porthole())
    share += cv::countNonZero(segment(gray).labels(hood)) / (1.0 * hood.area());
  EXPECT_LT(share / porthole().size(), 0.05);
}

}  // namespace
}  // namespace oreflow::testing
