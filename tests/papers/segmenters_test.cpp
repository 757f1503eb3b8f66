#include <fmt/core.h>

#include <opencv2/imgcodecs.hpp>
#include <opencv2/imgproc.hpp>

#include "paper_segmenters/flood.hpp"
#include "paper_segmenters/hough_ellipse.hpp"
#include "sobel/sobel.hpp"
#include "support/footage.hpp"
#include "support/segmentation_scores.hpp"

namespace oreflow::testing {
namespace {

using namespace paper_segmenters;

struct Member {
  const char* name;
  // What it must reach on the shared data.
  double recovered_share;
  double average_precision;
};

Result simulated(const std::string& options) {
  return Harness("source.frames", "{uri: 'sim:froth?" + options + "'}").read().value();
}
Frame frame_of(const std::string& options) { return simulated(options).get<Frame>(); }

class EverySegmenter : public ::testing::TestWithParam<Member> {
 protected:
  // Checks what the port promises.
  Bubbles segment(const Frame& frame) {
    Bubbles bubbles = node_(frame).get<Bubbles>();
    EXPECT_EQ(bubbles.labels.type(), CV_16U);
    EXPECT_EQ(bubbles.labels.size(), frame.size());
    const std::vector<int> areas = label_areas(bubbles.labels);
    EXPECT_EQ(areas.size(), bubbles.count + 1);
    EXPECT_EQ(std::count(areas.begin() + 1, areas.end(), 0), 0);
    if (!frame.mask().empty()) {
      EXPECT_EQ(cv::countNonZero((bubbles.labels != 0) & (frame.mask() == 0)), 0);
    }
    return bubbles;
  }
  double d32_px(const Frame& frame) {
    return Harness("features.bubbles")(segment(frame))["d32_px"].number().value();
  }

  Harness node_{std::string("segment.") + GetParam().name};
};

TEST_P(EverySegmenter, TakesAnySizeAndAnyMask) {
  cv::RNG random(1);
  for (const cv::Size size :
       {cv::Size(1, 1), {2, 1}, {1, 9}, {3, 3}, {33, 7}, {16384, 11}, {1, 5000}, {401, 403}}) {
    cv::Mat noise(size + cv::Size(0, 1), CV_8U);
    random.fill(noise, cv::RNG::UNIFORM, 0, 256);
    const Frame frame(noise.rowRange(1, noise.rows));
    segment(frame);
    segment(frame.within({{}, size}, noise.rowRange(0, size.height) > 8));
    EXPECT_EQ(segment(frame.within({{}, size}, cv::Mat::zeros(size, CV_8U))).count, 0);
  }
}

TEST_P(EverySegmenter, FindsNothingInAPlainPicture) {
  cv::RNG random(2);
  for (const int gray : {0, 90, 255})
    EXPECT_EQ(segment(Frame(cv::Mat(600, 800, CV_8U, cv::Scalar(gray)))).count, 0);
  EXPECT_EQ(segment(Frame(noisy(cv::Mat(600, 800, CV_8U, cv::Scalar(90)), 2, random))).count, 0);
}

TEST_P(EverySegmenter, FindsBubblesInsideTheRegionOnly) {
  const Frame froth = frame_of("size=50");
  EXPECT_GT(segment(froth.within({{}, froth.size()}, disc_mask(froth.size(), {400, 300}, 250) / 255)).count,
            40);
}

TEST_P(EverySegmenter, FollowsTheSimulatorsSizesInAnyLight) {
  for (const int size : {30, 60, 100}) {
    const Result shot = simulated(fmt::format("size={}&spread=0.3", size));
    const double found_px = d32_px(shot.get<Frame>());
    EXPECT_NEAR(found_px / shot["true_d32_px"].number().value(), 1, 0.3) << size;
    EXPECT_NEAR(d32_px(Frame(lit(shot.get<Frame>().gray(), 0.8))) / found_px, 1, 0.08) << size;
  }
}

TEST_P(EverySegmenter, ScoresOnTheSharedData) {
  SKIP_WITHOUT_SHARED_DATA();
  double recovered = 0;
  int total = 0;
  for (const auto& [name, boxes] : read_bubble_boxes(shared_data("bubbles.csv"))) {
    const std::size_t mark = name.find('#');
    const Clip clip = read_clip(shared_data(name.substr(0, mark)),
                                mark == std::string::npos ? 1 : std::stoul(name.substr(mark + 1)) + 1);
    const cv::Mat labels = segment(Frame(clip.back())).labels;
    for (const cv::Rect& box : boxes) recovered += is_recovered(labels, box) ? 1 : 0;
    total += boxes.size();
  }
  std::vector<double> precisions;
  for (const auto& file : std::filesystem::directory_iterator(shared_data("masks/truth"))) {
    const cv::Mat truth = cv::imread(file.path(), cv::IMREAD_UNCHANGED);
    const Bubbles found = segment(Frame(cv::imread(shared_data("masks/frames") / file.path().filename())));
    if (cv::countNonZero(truth) == 0)
      EXPECT_EQ(found.count, 0);
    else
      precisions.push_back(average_precision(found.labels, truth));
  }
  fmt::print("{}: recovered {} of {}, AP {:.2f}\n", GetParam().name, recovered, total,
             cv::mean(precisions)[0]);
  EXPECT_GT(recovered / total, GetParam().recovered_share);
  EXPECT_GT(cv::mean(precisions)[0], GetParam().average_precision);
}

INSTANTIATE_TEST_SUITE_P(, EverySegmenter,
                         ::testing::Values(Member{"watershed", 0.7, 0.4},
                                           Member{"hierarchical_watershed", 0.7, 0.2},
                                           Member{"highlight_watershed", 0.55, 0.2},
                                           Member{"hough", 0.45, 0.15}),
                         [](const auto& info) { return info.param.name; });

TEST(WorkingPicture, OwesNothingToWhatLiesOutsideTheRegion) {
  const cv::Mat froth = blobs({801, 600}, 4);
  const cv::Mat mask = disc_mask(froth.size(), {400, 300}, 250);
  cv::Mat hooded = froth.clone();
  hooded.setTo(255, mask == 0);
  const auto working = [&](const cv::Mat& gray) {
    return WorkingPicture(Frame(gray).within({{}, gray.size()}, mask)).gray;
  };
  EXPECT_EQ(cv::norm(working(hooded), working(froth), cv::NORM_INF), 0);
}

TEST(Sobel5x5, IsThePrintedPairOfKernels) {
  const cv::Mat gx = (cv::Mat_<float>(5, 5) << -5, -4, 0, 4, 5, -8, -10, 0, 10, 8, -10, -20, 0, 20, 10, -8,
                      -10, 0, 10, 8, -5, -4, 0, 4, 5);
  const cv::Mat gy = -gx.t();
  cv::Mat picture(23, 45, CV_8U);
  cv::RNG(3).fill(picture, cv::RNG::UNIFORM, 0, 256);
  picture(cv::Rect(0, 0, 6, 8)) = 0;  // the largest response
  picture(cv::Rect(6, 0, 6, 8)) = 255;
  for_each_instruction_set([&] {
    const Gradients found = sobel_5x5(picture);
    for (const auto& [kernel, response] : {std::pair(gx, found.right), {gy, found.up}}) {
      cv::Mat expected;
      cv::filter2D(picture, expected, CV_16S, kernel, {-1, -1}, 0, cv::BORDER_REPLICATE);
      EXPECT_EQ(cv::norm(response, expected, cv::NORM_INF), 0);
    }
  });
}

TEST(Edges, AreOneThinLineOnAStepInAnyDirection) {
  for (int degrees = 0; degrees < 360; degrees += 15) {
    const cv::Point2f uphill(std::cos(degrees * CV_PI / 180), std::sin(degrees * CV_PI / 180));
    const auto height = [&](cv::Point2f at) { return uphill.dot(at - cv::Point2f(20.3F, 20.1F)); };
    Gray picture(41, 41);
    for (auto pixel = picture.begin(); pixel != picture.end(); ++pixel)
      *pixel = cvRound(128 + 60 * std::tanh(height(pixel.pos())));
    const Gray all(picture.size(), 255);
    const Edges edges = find_edges(picture, all, 8);
    EXPECT_GE(edges.points.size(), Edges::kFirstPoint + 39);
    for (const EdgePoint& point : std::span(edges.points).subspan(Edges::kFirstPoint)) {
      EXPECT_LT(std::abs(height(point.at)), 1.1) << degrees;
      EXPECT_GT(point.uphill.dot(uphill), 0.97) << degrees;
    }
    EXPECT_EQ(find_edges(picture, all, 60).points.size(), Edges::kFirstPoint);
  }
}

// With the printed |angle|, the ellipses that lean the other way come out wrong.
TEST(HoughEllipse, RecoversAnEllipseAtAnyAngleAmongStrayPoints) {
  for (const double degrees : {0, 30, 75, 90, -30, -60}) {
    const cv::Point2f along(std::cos(degrees * CV_PI / 180), std::sin(degrees * CV_PI / 180));
    const cv::Point2f across(-along.y, along.x);
    const cv::Point2f centre(100, 80);
    std::vector<EdgePoint> rim;
    for (int i = 0; i < kRays; ++i) {
      const double cosine = std::cos(2 * CV_PI * i / kRays);
      const double sine = std::sin(2 * CV_PI * i / kRays);
      const cv::Point2f inward = -(along * cosine / 40 + across * sine / 28);
      rim.push_back({centre + (along * 40 * cosine + across * 28 * sine) * (i % 4 == 3 ? 0.4 : 1),
                     inward / cv::norm(inward)});
    }
    const Ellipse found = vote_ellipse(rim).value();
    EXPECT_LT(cv::norm(found.centre - centre), 0.01) << degrees;
    EXPECT_NEAR(std::abs(found.axis.dot(along)), 1, 1e-4) << degrees;
    EXPECT_NEAR(found.semi_major, 40, 0.01) << degrees;
    EXPECT_NEAR(found.semi_minor, 28, 0.01) << degrees;
  }
}

TEST(Flood, MeetsInTheValleyWhereverTheMarkersAre) {
  Gray relief(5, 40);
  for (int x = 0; x < relief.cols; ++x) relief.col(x) = 10 + 6 * std::abs(x - 30);
  Gray markers(relief.size(), 0);
  markers(2, 0) = markers(2, 39) = 255;
  const Labels labels = flood(relief, markers, Gray(relief.size(), 255));
  EXPECT_EQ(cv::countNonZero(labels.colRange(0, 30) != 1), 0);
  EXPECT_EQ(cv::countNonZero(labels.colRange(31, 40) != 2), 0);
}

}  // namespace
}  // namespace oreflow::testing
