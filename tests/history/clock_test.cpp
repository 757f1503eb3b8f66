// Clocks that are wrong for a while.
#include <gmock/gmock.h>

#include <atomic>

#include "recording.hpp"

namespace oreflow::testing {
namespace {

using namespace history;
using ::testing::HasSubstr;

constexpr double kDayS = 86400;
constexpr double kYearsS = 9 * 365 * kDayS + 123.456;

struct WrongClock : ::testing::Test {
  void start(Settings settings = {}) {
    line.reset();
    line.emplace(folder, Recorder::Options{.settings = settings, .queue_bytes = 64 << 20, .clock_s = [this] {
                                             return true_s + machine_error_s;
                                           }});
  }
  // One a second, whose size is its true time.
  void record(int count, double camera_error_s = 0) {
    for (int i = 0; i < count; ++i, ++recorded) {
      true_s = true_s + 1;
      line->add(true_s + machine_error_s + camera_error_s, {{0, true_s - kStartS}});
    }
  }
  double worst_error_s() {
    line.reset();
    double worst_s = 0;
    for (const Entry& entry : entries_in(folder))
      worst_s = std::max(worst_s, std::abs(*entry.sample.time_s - kStartS - *entry.cells[0].number()));
    return worst_s;
  }
  // From roll-ups.
  std::uint64_t count_in_minutes() {
    std::uint64_t count = 0;
    past.summaries({kStartS, kStartS + 400 * kDayS}, 60, {"size_mm"},
                   [&](const Summary& minute) { return (count += minute.sample_count()) > 0; });
    return count;
  }

  Scratch scratch;
  std::filesystem::path folder = scratch.path();
  History past{folder};
  std::atomic<double> true_s = kStartS;
  std::atomic<double> machine_error_s = 0;
  std::size_t recorded = 0;
  std::optional<Recording> line;
};

TEST_F(WrongClock, ASourcesOwnIsNotBelieved) {
  start();
  for (const double error_s : {0.0, kYearsS, 0.0, -kStartS, 0.0}) record(100, error_s);
  EXPECT_LT(worst_error_s(), 0.002);
  EXPECT_EQ(count_in_minutes(), recorded);
}

TEST_F(WrongClock, WhatWasStoredYearsAheadIsMovedBack) {
  start();
  record(700);
  machine_error_s = kYearsS;
  record(1500);
  line->recorder->add_picture("jpeg");
  past.save(Label{.period = {true_s + kYearsS - 60, true_s + kYearsS}, .state = "wet"});
  machine_error_s = 0;
  record(900);

  EXPECT_LT(worst_error_s(), 0.002);
  EXPECT_EQ(count_in_minutes(), recorded);
  EXPECT_NEAR(*past.summary({kStartS + 600, kStartS + 2400}, kNames).columns[0].mean.number(), 1499.5, 1e-6);
  EXPECT_NEAR(past.extent()->to_s, true_s, 0.002);
  EXPECT_NEAR(past.picture_times().at(0), kStartS + 2200, 0.002);
  EXPECT_NEAR(past.labels().at(0).period.to_s, kStartS + 2200, 0.002);
  EXPECT_THAT(past.alarms().at(0).message, HasSubstr("moved back"));
}

TEST_F(WrongClock, SoIsItAfterRestartsAndFromTheVeryStart) {
  for (const double error_s : {kYearsS, 0.0, 30 * kDayS, 30 * kDayS, 0.0}) {
    machine_error_s = error_s;
    start();
    record(700);
    line.reset();
    true_s = true_s + 20;
  }
  EXPECT_LT(worst_error_s(), 21);  // the time that the line was down is not known
  EXPECT_EQ(count_in_minutes(), recorded);
  ASSERT_EQ(past.runs().size(), 5);
  for (const history::Run& run : past.runs()) EXPECT_EQ(past.summary(run.period, {}).sample_count(), 700);
}

TEST_F(WrongClock, SoAreRollUpsWhoseSamplesHaveBeenDropped) {
  start({.max_mb = 2});
  record(1000);
  machine_error_s = kYearsS;
  record(60'000);
  machine_error_s = 0;
  record(3000);

  EXPECT_LT(worst_error_s(), 1200);
  EXPECT_GT(past.sample_extent()->from_s, kStartS + 10'000);
  EXPECT_NEAR(past.extent()->to_s, true_s, 0.002);
  EXPECT_EQ(count_in_minutes(), recorded);
  EXPECT_NEAR(*past.summary({kStartS + 3000, kStartS + 9000}, kNames).columns[0].mean.number(), 6000, 1200);
}

TEST_F(WrongClock, HoursAheadAtBootAreMendedOnceItIsSet) {
  start();
  record(100);
  true_s = true_s + 300;
  machine_error_s = 7200;
  start();
  record(40);
  machine_error_s = 0;
  record(40);
  EXPECT_LT(worst_error_s(), 0.002);
}

TEST_F(WrongClock, OneThatGoesBackMovesNothing) {
  start();
  record(100);
  true_s = true_s + 2 * kDayS;
  record(100);
  true_s = true_s + 7200;
  record(100);
  // Into the last pause, to before the history, and to a time that was never set.
  for (const double error_s : {-3600.0, -30 * kDayS, -kStartS}) {
    machine_error_s = error_s;
    start();
    record(10);
    machine_error_s = 0;
    record(10);
  }
  EXPECT_LT(worst_error_s(), 10);
  EXPECT_EQ(count_in_minutes(), recorded);
}

TEST_F(WrongClock, SamplesKeepTheirPaceWhileItIsNotSet) {
  start();
  record(10);
  machine_error_s = -kStartS;
  record(1000);
  EXPECT_LT(worst_error_s(), 0.002);
}

}  // namespace
}  // namespace oreflow::testing
