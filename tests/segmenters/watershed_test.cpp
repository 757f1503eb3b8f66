// Known truth, and the rules that hold for any picture.
#include <opencv2/imgproc.hpp>
#include <oreflow/bubbles.hpp>
#include <thread>

#include "support/footage.hpp"
#include "support/segmentation_scores.hpp"
#include "watershed/segment.hpp"

namespace oreflow::testing {
namespace {

using watershed::segment;
using watershed::Segmentation;

// Balls lit from the camera, on a dark floor.
struct Balls {
  cv::Mat gray;
  std::vector<cv::Rect> boxes;

  explicit Balls(cv::Size size) : gray(size, CV_8U, cv::Scalar(50)) {}

  void add(cv::Point centre, int radius) {
    const cv::Rect box(centre.x - radius, centre.y - radius, 2 * radius + 1, 2 * radius + 1);
    boxes.push_back(box);
    for (int y = box.y; y < box.br().y; ++y)
      for (int x = box.x; x < box.br().x; ++x) {
        const double out = cv::norm(cv::Point(x, y) - centre) / radius;
        if (out <= 1)
          gray.at<uchar>(y, x) = 70 + 70 * std::sqrt(1 - out * out) + 110 * std::exp(-16 * out * out);
      }
  }

  // Packs small ones wherever the first leaves room.
  void surround(int radius) {
    const cv::Rect large = boxes.front();
    for (int y = radius, row = 0; y + radius < gray.rows; y += radius * 7 / 4 + 1, ++row)
      for (int x = radius * (1 + row % 2); x + radius < gray.cols; x += 2 * radius + 1)
        if (cv::norm(cv::Point(x, y) - (large.tl() + large.br()) / 2) > large.width / 2.0 + radius)
          add({x, y}, radius);
  }
};

bool same(const Segmentation& first, const Segmentation& second) {
  return first.count == second.count && cv::norm(first.labels, second.labels, cv::NORM_INF) == 0;
}

void expect_one_piece_per_label(const Segmentation& found) {
  cv::Mat rest;
  found.labels.convertTo(rest, CV_32F);
  std::vector<int> pieces(found.count + 1);
  for (int y = 0; y < rest.rows; ++y)
    for (int x = 0; x < rest.cols; ++x)
      if (const int label = rest.at<float>(y, x); label != 0) {
        ++pieces.at(label);
        cv::floodFill(rest, {x, y}, 0);
      }
  EXPECT_EQ(std::count(pieces.begin(), pieces.end(), 1), found.count);
}

TEST(Watershed, KeepsASpeckledBubbleWholeAndResolvesTheFineFrothAroundIt) {
  for (const int radius : {40, 70, 110}) {
    Balls froth({300, 280});
    froth.add({150, 140}, radius);
    cv::RNG random(radius);
    for (int speck = 0; speck < 12; ++speck) {
      const cv::Point place(random.uniform(-radius, radius), random.uniform(-radius, radius));
      cv::circle(froth.gray, cv::Point(150, 140) + place * 0.55, 1 + radius / 40, speck % 3 == 0 ? 40 : 250,
                 cv::FILLED);
    }
    froth.surround(7);
    const Segmentation found = segment(noisy(froth.gray, 2, random));
    EXPECT_TRUE(is_recovered(found.labels, froth.boxes.front())) << radius;
    EXPECT_NEAR(found.count, froth.boxes.size(), 0.05 * froth.boxes.size()) << radius;
  }
}

TEST(Watershed, LeavesTheFloorBetweenSmallBubblesOut) {
  Balls froth({200, 200});
  for (int y = 20; y < 190; y += 26)
    for (int x = 20; x < 190; x += 26) froth.add({x, y}, 9);
  cv::RNG random(1);
  const Segmentation found = segment(noisy(froth.gray, 3, random));
  EXPECT_EQ(found.count, froth.boxes.size());
  for (const cv::Rect& box : froth.boxes) EXPECT_TRUE(is_recovered(found.labels, box)) << box;
}

TEST(Watershed, FindsNothingInAFlatPicture) {
  cv::RNG random(2);
  for (const int level : {0, 30, 128, 255})
    for (const double sigma : {0, 1, 4, 8}) {
      const cv::Mat flat = noisy(cv::Mat(240, 320, CV_8U, cv::Scalar(level)), sigma, random);
      EXPECT_EQ(segment(flat).count, 0) << level << " " << sigma;
      EXPECT_EQ(segment(as_jpeg(flat)).count, 0) << level << " " << sigma;
    }
  EXPECT_EQ(segment(noisy(cv::Mat(240, 320, CV_8U, cv::Scalar(100)), 25, random)).count, 0);
}

TEST(Watershed, LabelsAreConnectedWithoutGapsAndInsideTheMaskAtAnySize) {
  cv::RNG random(3);
  int bubbles = 0;
  for (int trial = 0; trial < 150; ++trial) {
    const cv::Size size = trial < 36 ? cv::Size(1 + trial % 6, 1 + trial / 6)
                                     : cv::Size(random.uniform(1, 200), random.uniform(1, 140));
    SCOPED_TRACE(size);
    const cv::Mat mask = trial % 2 == 0 ? cv::Mat() : cv::Mat(blobs(size, -trial) > 110);
    const Segmentation found = segment(blobs(size, trial), mask);
    ASSERT_EQ(found.labels.size(), size);
    expect_one_piece_per_label(found);
    if (!mask.empty()) {
      EXPECT_EQ(cv::norm(found.labels, cv::NORM_INF, ~mask), 0);
    }
    bubbles += found.count;
  }
  EXPECT_GT(bubbles, 1000);
}

TEST(Watershed, DependsOnThePixelsAlone) {
  const cv::Mat larger = blobs({400, 300}, 4);
  const cv::Mat view = larger({31, 17, 257, 191});
  Segmentation on_a_new_thread;
  std::thread([&] { on_a_new_thread = segment(view.clone()); }).join();
  ASSERT_GT(on_a_new_thread.count, 50);
  for_each_instruction_set([&] {
    segment(larger);
    EXPECT_TRUE(same(segment(view), on_a_new_thread));
  });
}

TEST(Watershed, RefusesMoreBubblesThanLabels) {
  Balls tile({8, 8});
  tile.add({4, 4}, 3);
  cv::GaussianBlur(tile.gray, tile.gray, {3, 3}, 0);
  EXPECT_EQ(segment(cv::repeat(tile.gray, 255, 257)).count, 65535);
  EXPECT_THROW(segment(cv::repeat(tile.gray, 256, 257)), std::runtime_error);
}

TEST(Watershed, RefusesOtherKindsOfPicture) {
  EXPECT_THROW(segment({}), std::invalid_argument);
  EXPECT_THROW(segment(cv::Mat::zeros(8, 8, CV_8UC3)), std::invalid_argument);
  EXPECT_THROW(segment(cv::Mat::zeros(8, 8, CV_8U), cv::Mat::zeros(8, 9, CV_8U)), std::invalid_argument);
}

TEST(Watershed, NodeSegmentsTheRegionOfInterest) {
  const cv::Mat picture = blobs({200, 150}, 5);
  const cv::Rect box(10, 20, 120, 100);
  const cv::Mat mask = disc_mask(box.size(), {60, 50}, 45);
  const Result result = Harness("segment.watershed")(Frame(picture).within(box, mask));
  const auto& bubbles = result.get<Bubbles>();
  EXPECT_GT(bubbles.count, 0);
  EXPECT_TRUE(same({bubbles.labels, bubbles.count}, segment(picture(box), mask)));
}

}  // namespace
}  // namespace oreflow::testing
