#include "history/typed_period.hpp"

#include <gtest/gtest.h>

#include "duration.hpp"
#include "registry/registry.hpp"

namespace oreflow::history {
namespace {

constexpr double kHourS = 3600;
constexpr double kMidnightS = 1772578800;  // 2026-03-04 in Oslo

TEST(Duration, IsReadInItsUsualSpellings) {
  for (const char* text : {"5400", "5400s", "90m", "90min", "90 Minutes", " 1.5h ", "1.5 hours", "1h30m",
                           "1H 30min", "1:30", "01:30:00", "5400000ms"})
    EXPECT_DOUBLE_EQ(core::read_duration_s(text), 5400) << text;
  EXPECT_EQ(core::read_duration_s("day"), 24 * kHourS);
  EXPECT_EQ(core::read_duration_s("2w"), 14 * 24 * kHourS);
  for (const char* text : {"", " ", "-8h", "1M", "1 month", "1y", "1h30", "h h", "1,5h", "1.2.3s", "1:75",
                           "1:", "1:2:3:4", "1e3", "8h!", "inf", "."})
    EXPECT_THROW(core::read_duration_s(text), std::invalid_argument) << text;
}

struct TypedPeriods : ::testing::Test {
  // In hours from that midnight, asked at ten in the morning.
  std::pair<double, double> hours(const TypedPeriod& typed) {
    const Period period = read_period(typed, 8 * kHourS, local, kMidnightS + 10 * kHourS);
    return {(period.from_s - kMidnightS) / kHourS, (period.to_s - kMidnightS) / kHourS};
  }

  core::Registry registry{{PLUGIN_FOLDER}, [](LogLevel /*level*/, const std::string& /*text*/) {}};
  LocalTime local{"Europe/Oslo", registry};
};

TEST_F(TypedPeriods, ATimeIsReadInItsUsualSpellings) {
  for (const char* text :
       {"2026-03-04T06:00", "2026-03-04 6:00", "2026-3-4 06:00:00.000000", "2026/03/04 06:00",
        "2026-03-04T05:00Z", "2026-03-04 05:00 UTC", "2026-03-04T07:00+0200", "20260304T060000",
        "04.03.2026 06:00", "4 March 2026 6 am", "Mar 4, 2026 6:00 AM", "1772600400", "1772600400000",
        "Today 06:00", "06:00", "6am", " 2026-03-04 06:00 "})
    EXPECT_EQ(hours({text}), std::pair(6.0, 10.0)) << text;
  for (const char* text : {"03/04/2026", "2026-02-30", "2026-03-04 25:00", "2026", "soon", "-8h", "todayish"})
    EXPECT_THROW(hours({text}), std::invalid_argument) << text;
}

TEST_F(TypedPeriods, ShiftsAndDaysNeedNoDate) {
  EXPECT_EQ(hours({}), std::pair(2.0, 10.0));
  EXPECT_EQ(hours({"06:00", "14:00"}), std::pair(6.0, 14.0));
  EXPECT_EQ(hours({"22:00", "06:00"}), std::pair(-2.0, 6.0));
  EXPECT_EQ(hours({"", "14:00", "1h"}), std::pair(-11.0, -10.0));
  EXPECT_EQ(hours({"yesterday", "today"}), std::pair(-24.0, 0.0));
  EXPECT_EQ(hours({"yesterday 18:00", "now"}), std::pair(-6.0, 10.0));
  // That night is an hour short.
  EXPECT_EQ(hours({"2026-03-28 22:00", "06:00"}), std::pair(24 * 24 + 22.0, 24 * 24 + 29.0));
}

TEST_F(TypedPeriods, ADayWhoseMidnightIsSkippedStartsAtOne) {
  EXPECT_EQ(LocalTime("America/Santiago", registry).read("2026-09-06"), 1788667200);
}

}  // namespace
}  // namespace oreflow::history
