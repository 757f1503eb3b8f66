// Decoding, on fields that are computed from known bubbles.
#include "bubble_fields.hpp"

#include <gtest/gtest.h>

#include <opencv2/imgproc.hpp>
#include <set>

#include "large_bubbles.hpp"

namespace oreflow::testing {
namespace {

using networks::BubbleFields;
using networks::decode;
using networks::Labelling;

constexpr networks::Decoding kDecoding{
    .merge_ratio = 0.75, .least_height = 0.3, .least_area_px = 8, .least_inward = 0.6};

// A cone, which covers lower ones.
void add_bubble(BubbleFields& fields, cv::Point centre, int radius, double top = 1) {
  for (int y = std::max(0, centre.y - radius); y <= std::min(fields.height.rows - 1, centre.y + radius); ++y)
    for (int x = std::max(0, centre.x - radius); x <= std::min(fields.height.cols - 1, centre.x + radius);
         ++x) {
      const double out = cv::norm(centre - cv::Point(x, y));
      const int height = 1 + cvRound(254 * top * (1 - out / radius));
      if (out > radius || height <= fields.height(y, x)) continue;
      fields.height(y, x) = height;
      fields.right(y, x) = cvRound(BubbleFields::kUnit * (centre.x - x) / std::hypot(out, 1));
      fields.down(y, x) = cvRound(BubbleFields::kUnit * (centre.y - y) / std::hypot(out, 1));
    }
}

TEST(Decoding, SplitsTwoBubblesExactlyAtTheirWall) {
  BubbleFields fields({70, 50});
  add_bubble(fields, {20, 25}, 18);
  add_bubble(fields, {49, 25}, 18);
  const Labelling found = decode(fields, kDecoding);
  ASSERT_EQ(found.count(), 2);
  for (int y = 0; y < 50; ++y)
    for (int x = 0; x < 70; ++x)
      ASSERT_EQ(found.labels(y, x), fields.height(y, x) == 0 ? 0 : 1 + x / 35) << x << ", " << y;
  EXPECT_EQ(found.areas_px[1], cv::countNonZero(fields.height.colRange(0, 35)));
}

TEST(Decoding, JoinsSummitsWithAHighSaddle) {
  // Cones `apart` pixels from each other meet at a height of 1 - apart / 80.
  for (const auto& [apart, count] : {std::pair(16, 1), std::pair(24, 2)}) {
    BubbleFields fields({120, 90});
    add_bubble(fields, {45, 45}, 40);
    add_bubble(fields, {45 + apart, 45}, 40);
    EXPECT_EQ(decode(fields, kDecoding).count(), count);
  }
}

TEST(Decoding, DropsCrumbsAndDoubtfulBubbles) {
  BubbleFields fields({90, 30});
  add_bubble(fields, {15, 15}, 1);
  add_bubble(fields, {45, 15}, 10, 0.25);
  add_bubble(fields, {75, 15}, 10, 0.35);
  const Labelling found = decode(fields, kDecoding);
  EXPECT_EQ(found.count(), 1);
  EXPECT_EQ(found.labels(15, 75), 1);
  networks::Decoding cramped = kDecoding;
  cramped.most_area_px = found.areas_px[1] - 1;
  EXPECT_EQ(decode(fields, cramped).count(), 0);
}

TEST(Decoding, SplitsAWidePatchThatPointsToNoCentre) {
  BubbleFields fields({400, 90});
  for (int x = 45; x < 360; x += 15) add_bubble(fields, {x, 45}, 40);
  EXPECT_EQ(decode(fields, kDecoding).count(), 21);
  EXPECT_EQ(decode(fields, {.merge_ratio = 0.75, .least_inward = 0}).count(), 1);
}

TEST(Decoding, GivesOnePieceForEachLabelOfAnyFields) {
  cv::RNG random(1);
  for (int trial = 0; trial < 40; ++trial) {
    BubbleFields fields({random.uniform(1, 60), random.uniform(1, 60)});
    random.fill(fields.height, cv::RNG::UNIFORM, 0, 256);
    fields.height.setTo(0, fields.height < 40);
    random.fill(fields.right, cv::RNG::UNIFORM, -128, 128);
    random.fill(fields.down, cv::RNG::UNIFORM, -128, 128);
    const Labelling found = decode(fields, kDecoding);
    EXPECT_EQ(cv::countNonZero((found.labels > found.count()) | ((found.labels > 0) & (fields.height == 0))),
              0);
    for (int label = 1; label <= found.count(); ++label) {
      cv::Mat pieces;
      ASSERT_EQ(cv::connectedComponents(found.labels == label, pieces, 4), 2);
      ASSERT_EQ(cv::countNonZero(pieces), found.areas_px[label]);
    }
  }
}

// How many bubbles are left of a grid of them, in the middle of a large bubble of the smaller copy.
int left_under_a_large_bubble(int radius, double top = 1) {
  BubbleFields coarse({100, 100});
  add_bubble(coarse, {50, 50}, 49, top);
  BubbleFields fields({400, 400});
  for (int y = radius; radius > 0 && y < 400; y += 3 * radius / 2)
    for (int x = radius; x < 400; x += 3 * radius / 2) add_bubble(fields, {x, y}, radius);
  networks::adopt_large_bubbles(coarse, kDecoding, fields);
  const cv::Mat1i middle = decode(fields, kDecoding).labels(cv::Rect(100, 100, 200, 200));
  std::set<int> labels(middle.begin(), middle.end());
  labels.erase(0);
  return static_cast<int>(labels.size());
}

TEST(LargeBubbles, ReplaceTheirPartsUnlessInDoubtOrOverFineFroth) {
  EXPECT_EQ(left_under_a_large_bubble(80), 1);
  EXPECT_GE(left_under_a_large_bubble(8), 16 * 16);
  EXPECT_EQ(left_under_a_large_bubble(0), 1);
  EXPECT_EQ(left_under_a_large_bubble(0, 0.5), 0);
}

}  // namespace
}  // namespace oreflow::testing
