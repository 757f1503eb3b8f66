#include <gtest/gtest.h>

#include <oreflow/zones.hpp>

#include "tablesim/outline.hpp"
#include "tablesim/render.hpp"
#include "tablesim/table.hpp"

namespace oreflow::tablesim {
namespace {

struct Row {
  double water, slope, r, theta, l1, efficiency;
};
constexpr std::array<Row, kStarts> kTables4And5{{{44.9, 3.0, 0.059, 23.7542, 373, 31.78},
                                                 {43.7, 1.0, 0.115, 32.5689, 197, 42.78},
                                                 {65.1, 2.1, 0.150, 38.5625, 189, 30.23},
                                                 {30.7, 3.5, 0.058, 22.6547, 455, 71.65},
                                                 {30.4, 2.5, 0.079, 23.5234, 431, 34.23},
                                                 {59.9, 2.5, 0.065, 23.3564, 470, 57.33}}};
// With the water of rows 3 and 4 put back in order.
constexpr std::array<Row, kStarts> kTable6{{{43.6, 2.6, 0.061, 22.3658, 380},
                                            {42.4, 1.5, 0.123, 32.5624, 210},
                                            {62.4, 2.4, 0.150, 37.2547, 213},
                                            {31.4, 2.8, 0.065, 24.3654, 455},
                                            {31.4, 2.3, 0.084, 23.895, 432},
                                            {57.6, 2.4, 0.072, 23.8932, 471}}};

Moment moment_at(int start, const Row& row) {
  Condition condition = published_start(start);
  condition.settings.water_ml_s = row.water;
  condition.settings.slope_deg = row.slope;
  return steady_moment(condition);
}

void expect_belt(const Moment& moment, const Row& row, double r, double theta, double l1) {
  const TrueFeatures belt = features_of(moment.shape, kStandardView);
  EXPECT_NEAR(belt.area_ratio, row.r, r);
  EXPECT_NEAR(belt.angle_deg, row.theta, theta);
  EXPECT_NEAR(belt.offset_px, row.l1, l1);
}

TEST(TableSimulator, FollowsThePublishedTables) {
  for (int i = 0; i < kStarts; ++i) {
    SCOPED_TRACE(i + 1);
    const Moment start = moment_at(i + 1, kTables4And5[i]);
    EXPECT_NEAR(start.efficiency_pct, kTables4And5[i].efficiency, 0.05);
    expect_belt(start, kTables4And5[i], 1e-4, 0.01, 0.1);
    expect_belt(moment_at(i + 1, kTable6[i]), kTable6[i], 0.016, 1.6, 16);
  }
}

TEST(TableSimulator, EverySettingMovesBeltAndEfficiency) {
  const Moment before = steady_moment(published_start(1));
  for (const Drive& drive : kDrives) {
    Condition condition = published_start(1);
    condition.settings.*drive.member *= 1.15;
    const Moment after = steady_moment(condition);
    EXPECT_GT(std::abs(after.efficiency_pct - before.efficiency_pct), 0.3) << drive.name;
    EXPECT_GT(std::abs(after.shape.offset_px - before.shape.offset_px), 1) << drive.name;
  }
}

TEST(TableSimulator, AChangeOfFeedSpoilsTheBestSettings) {
  for (int start = 1; start <= kStarts; ++start) {
    const Feed feed = published_start(start).feed;
    const Settings best = settings_for({}, feed);
    EXPECT_NEAR(steady_moment({best, feed}).efficiency_pct, 80, 1e-6);
    EXPECT_LT(steady_moment({best, changed(feed)}).efficiency_pct, 50);
  }
}

TEST(TableSimulator, ItsGradesBalanceToItsEfficiency) {
  Random random(3);
  for (int trial = 0; trial < 500; ++trial) {
    const Feed feed = random_feed(random);
    const Moment moment = steady_moment({trial_settings(feed, random), feed});
    EXPECT_NEAR(assay::efficiency_pct(moment.grades, assay::kWolframiteGrade), moment.efficiency_pct, 1e-9);
    EXPECT_GT(moment.grades.tailings, 0);
  }
}

TEST(TableSimulator, TheBeltWaitsOutTheDeadTimeAndThenSettles) {
  Condition condition = published_start(1);
  Table table(condition, 1, 0);
  const double first = table.moment().shape.offset_px;
  condition.settings.slope_deg += 1;
  const double last = steady_moment(condition).shape.offset_px;
  table.command(condition.settings);
  table.advance_to(Table::kDeadTimeS);
  EXPECT_EQ(table.moment().shape.offset_px, first);
  table.advance_to(Table::kDeadTimeS + Table::kLagS);
  EXPECT_NEAR((table.moment().shape.offset_px - first) / (last - first), 1 - std::exp(-1), 1e-9);
}

TEST(TableSimulator, TheFeedDriftsTheSameWayInStepsOfAnyLength) {
  Table fine(published_start(2), 7);
  Table coarse = fine;
  const double first = fine.moment().efficiency_pct;
  for (int second = 1; second <= 900; ++second) fine.advance_to(second);
  coarse.advance_to(900);
  EXPECT_NEAR(fine.moment().efficiency_pct, coarse.moment().efficiency_pct, 1e-9);
  EXPECT_GT(std::abs(fine.moment().efficiency_pct - first), 0.05);
}

TEST(TableSimulator, TheMaskHasTheStatedArea) {
  const Stage stage({}, {}, 400);
  for (int start = 1; start <= kStarts; ++start) {
    const cv::Mat zones = render(stage, steady_moment(published_start(start)).shape, start).zones;
    const double ratio =
        1.0 * cv::countNonZero(zones == Zones::kBelt) / cv::countNonZero(zones == Zones::kWater);
    EXPECT_NEAR(ratio / kTables4And5[start - 1].r, 1, 0.02);
  }
  EXPECT_EQ(cv::countNonZero(render(stage, std::nullopt, 1).zones == Zones::kBelt), 0);
}

}  // namespace
}  // namespace oreflow::tablesim
