#include <gmock/gmock.h>

#include <oreflow/testing.hpp>

#include "support/files.hpp"

namespace oreflow::testing {
namespace {

using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

constexpr double kMidnightS = 1'767'225'600;  // 2026-01-01 00:00 UTC

Setup states() { return {.input_columns = {{"class", "", ColumnKind::text}, {"ash"}}}; }
Record row(const std::string& state, std::optional<double> ash = {}) { return {{0, state}, {1, ash}}; }

TEST(Advice, ComesFromTheTableAndNeverFromABadPicture) {
  Harness node("advise.state", "{states: {wet: {advice: Less water, ash: [9, 11.5]}, fine: {advice: Go on}}}",
               states());
  const Result wet = node(row("wet"));
  EXPECT_EQ(wet["advice"], Cell(std::string("Less water")));
  EXPECT_EQ(wet["expected_ash_low"].number(), 9);
  EXPECT_EQ(wet["expected_ash_high"].number(), 11.5);
  EXPECT_TRUE(node(row("fine"))["expected_ash_low"].empty());
  EXPECT_TRUE(node(row("other"))["advice"].empty());
  node.verdict.quality = Quality::bad;
  EXPECT_TRUE(node(row("wet"))["advice"].empty());
}

TEST(Advice, RefusesAFaultyTable) {
  for (const char* entry : {"{ash: [11, 9]}", "{ash: 9}", "{advise: x}", "text"})
    EXPECT_THROW(Harness("advise.state", std::string("{states: {wet: ") + entry + "}}", states()),
                 SettingError)
        << entry;
}

TEST(ShiftLog, HasOneRowAPeriodWithItsOwnAssays) {
  const Scratch folder;
  Harness log("sink.shift_log",
              "{path: " + (folder / "log.csv").string() +
                  ", assay: ash, interval_s: 1800, time_zone: UTC, shifts: {day: '1:00', night: '16:00'}}",
              states());
  log.sample.wall_clock = true;
  log.sample.source = "cam";
  const auto at = [&](double minutes, const Record& record) {
    log.sample.time_s = kMidnightS + 60 * minutes;
    log(record);
  };
  at(0, row("a", 10));
  at(10, row("b", 10));  // outvoted
  at(20, row("a", 10));
  at(30, row("a", 11));
  at(60, row("a", 11));  // another shift
  at(90, row("b", 13));
  at(300, row("b", 13));  // after a pause
  log.finish();
  EXPECT_EQ(read_file(folder / "log.csv"),
            "shift,from,to,source,class,samples,agreement,measured_ash\n"
            "night,2026-01-01T00:00:00.000+00:00,2026-01-01T00:30:00.000+00:00,cam,a,4,0.75,10.5\n"
            "day,2026-01-01T01:00:00.000+00:00,2026-01-01T01:00:00.000+00:00,cam,a,1,1,\n"
            "day,2026-01-01T01:30:00.000+00:00,2026-01-01T01:30:00.000+00:00,cam,b,1,1,13\n"
            "day,2026-01-01T05:00:00.000+00:00,2026-01-01T05:00:00.000+00:00,cam,b,1,1,\n");
}

TEST(ShiftLog, GoesByClipWithoutTimes) {
  const Scratch folder;
  Harness log("sink.shift_log", "{path: " + (folder / "log.csv").string() + "}", states());
  for (const char* clip : {"one", "two"}) {
    log.sample.source = clip;
    ++log.sample.clip;
    for (const char* state : {"a", "b", "b", "b"}) log(row(state));
  }
  log.finish();
  EXPECT_EQ(read_file(folder / "log.csv"),
            "shift,from,to,source,class,samples,agreement\n,,,one,b,4,0.75\n,,,two,b,4,0.75\n");
}

TEST(ShiftLog, RefusesFaultyShifts) {
  for (const char* shifts : {"{a: 8}", "{a: '24:00'}", "{a: '08:60'}", "{a: '8:00', b: '08:00'}"})
    EXPECT_THROW(Harness("sink.shift_log", std::string("{shifts: ") + shifts + "}", states()), SettingError)
        << shifts;
}

class SideTable : public ::testing::Test {
 protected:
  Harness open(const std::string& content, const std::string& more) const {
    write_file(folder_ / "lab.csv", content);
    return Harness("side.table", "{path: " + (folder_ / "lab.csv").string() +
                                     ", max_age_s: 7200, time_zone: UTC, " + more + "}");
  }
  Scratch folder_;
};

TEST_F(SideTable, JoinsALaboratorysSheetByTime) {
  Harness sheet =
      open("Clean coal\n\nTime;Ash (%)\n2026-01-01 03:00;12,5\n2026-01-01 01:00;10,5\n2026-01-01 02:00;\n",
           "columns: ash, lag_s: 1800");
  const auto ash_at = [&](double hours) {
    sheet.sample.time_s = kMidnightS + 3600 * hours;
    return sheet()["ash"].number();
  };
  EXPECT_EQ(ash_at(0.4), std::nullopt);
  EXPECT_EQ(ash_at(0.5), 10.5);
  EXPECT_EQ(ash_at(2), 10.5) << "a blank is no assay";
  EXPECT_EQ(ash_at(2.5), 12.5);
  EXPECT_EQ(ash_at(4.6), std::nullopt) << "too old";
}

TEST_F(SideTable, NamesWhatTheSheetLacks) {
  EXPECT_THAT([&] { open("time,ash\n0,9\n5,10\n", "columns: ashe"); },
              ThrowsMessage<std::runtime_error>(
                  HasSubstr("lab.csv has no number column 'ashe' (did you mean 'ash'?)")));
  EXPECT_THAT([&] { open("sample,ash\n0,9\n5,10\n", "columns: ash"); },
              ThrowsMessage<std::runtime_error>(HasSubstr("no dates")));
}

TEST_F(SideTable, WithoutASheetDoubtsNothing) {
  const Result result = Harness("side.table", "{columns: ash, max_age_s: 1}")();
  EXPECT_TRUE(result["ash"].empty());
  EXPECT_EQ(result.verdict.quality, Quality::good);
}

}  // namespace
}  // namespace oreflow::testing
