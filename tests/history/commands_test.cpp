#include <nlohmann/json.hpp>
#include <oreflow/waiting.hpp>
#include <random>

#include "audit_log.hpp"
#include "recording.hpp"
#include "support/process.hpp"
#include "support/program.hpp"

namespace oreflow::testing {
namespace {

namespace fs = std::filesystem;
using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::Not;
using Text = std::string;

struct HistoryCommands : ProgramTest {
  // Two hours, a sample a minute, across the night in which Oslo's clocks go back from 03:00 to 02:00.
  void record_night() {
    Recording line(cell, {.live = false});
    for (int i = 0; i < 120; ++i)
      line.add(kNightS + 60 * i,
               {{0, i}, {1, i % 2 == 0 ? 170 : -150}, {2, Text(i < 90 ? "=wet" : "<b>dry")}},
               {i == 119 ? Quality::bad : Quality::good, i == 119 ? "dark" : ""});
  }

  void write_graph(const Text& uri) const {
    write("cell.yaml", "oreflow: 1\nname: cell\nnodes:\n  camera: {type: source.frames, uri: '" + uri + R"('}
  colour: {type: features.colour, in: camera}
  pale: {type: alarm.limit, in: colour, column: red, high: -1, on_delay_s: 0.1}
  table: {type: sink.table, in: [colour, pale], path: rows.csv}
)");
  }

  static constexpr double kNightS = 1761436800;  // 2025-10-26 00:00 UTC
  fs::path cell = folder_ / "state/lines/cell";
};

TEST_F(HistoryCommands, ExportGivesEachSampleOnceThroughAChangeOfTheClocks) {
  record_night();
  const auto rows = csv_rows(succeed("TZ=Europe/Oslo oreflow export --state state"));
  ASSERT_EQ(rows.size(), 120);
  for (std::size_t i = 0; i < rows.size(); ++i) ASSERT_EQ(rows[i].at("size_mm"), std::to_string(i));
  EXPECT_EQ(rows[59].at("time"), "2025-10-26T02:59:00.000+02:00");
  EXPECT_EQ(rows[60].at("time"), "2025-10-26T02:00:00.000+01:00");
  EXPECT_EQ(succeed("TZ=Europe/Oslo oreflow export cell --state state --columns class,time,size_mm "
                    "--from '2025-10-26 02:59' --to 2025-10-26T02:01+01:00"),
            "frame,time,source,quality,reason,class,size_mm,origin\n"
            "59,2025-10-26T02:59:00.000+02:00,camera,good,,'=wet,59,replayed\n"
            "60,2025-10-26T02:00:00.000+01:00,camera,good,,'=wet,60,replayed\n");
}

TEST_F(HistoryCommands, ExportAveragesOverIntervals) {
  record_night();
  const auto rows = csv_rows(succeed("TZ=UTC oreflow export --state state --every 1h"));
  ASSERT_EQ(rows.size(), 2);
  EXPECT_EQ(rows[0].at("size_mm"), "29.5");
  EXPECT_EQ(rows[0].at("direction_deg"), "-170");
  EXPECT_EQ(rows[1].at("time"), "2025-10-26T01:00:00.000+00:00");
  EXPECT_EQ(rows[1].at("size_mm"), "89");  // without the bad 119
  EXPECT_EQ(rows[1].at("samples"), "60");
  // India's hours start at half past.
  EXPECT_EQ(csv_rows(succeed("TZ=Asia/Kolkata oreflow export --state state --every 1h")).at(1).at("size_mm"),
            "59.5");
}

TEST_F(HistoryCommands, AWorkbookTellsTheRepeatedHourByItsOffset) {
  record_night();
  succeed("TZ=Europe/Oslo oreflow export --state state --every 1h --columns class --output night.xlsx");
  EXPECT_THAT(succeed("unzip -p night.xlsx xl/worksheets/sheet1.xml"),
              AllOf(HasSubstr("<t>time_utc_offset_h</t>"), HasSubstr(R"(<c r="H2"><v>2</v>)"),
                    HasSubstr(R"(<c r="H3"><v>1</v>)"), HasSubstr("<t>=wet</t>"), Not(HasSubstr("<f>"))));
}

TEST_F(HistoryCommands, AFailedExportLeavesTheOldFile) {
  refuse("oreflow export --state state", 1, "no line has a history");
  record_night();
  write("out/old.csv", "old");
  const Text command = "oreflow export --state state --output out/old.csv ";
  refuse(command + "cel", 2, "did you mean 'cell'");
  refuse(command + "--columns size", 2, "no column 'size'");
  refuse(command + "--from 03/04/2026", 2, "is ambiguous");
  refuse(command + "--from 2026-02-30", 2, "has no day 30");
  refuse(command + "--from 2026-02-03 --to 2026-02-02", 2, "must end after");
  refuse(command + "--every 0", 2, "a millisecond");
  refuse("oreflow export --state state --output state/lines/cell/history.sqlite", 2, "cannot be written as");
  for (int i = 0; i < 5; ++i) {
    Recording more(cell);
    for (int row = 0; row < 500; ++row) more.add(kStartS + 500 * i + row, {{0, row}});
  }
  refuse("ulimit -f 64; " + command, 1, "cannot write out/old.csv");
  EXPECT_EQ(read("out/old.csv"), "old");
  EXPECT_EQ(succeed("ls -A out"), "old.csv\n");
}

TEST_F(HistoryCommands, TheReportGivesTimeInEachStateAndNamesStayText) {
  record_night();
  history::History past(cell);
  past.save(history::Assay{0, "<script>ash", 9.25, {kNightS, kNightS + 3600}, "<i>lab"});
  past.save(history::Label{0, {kNightS, kNightS + 60}, "\"><svg onload=x>"});
  succeed("TZ=UTC oreflow report --state state --from 2025-10-26 --to 2025-10-26T04:00 --output shift.html");
  // The first two samples' lengths are not known yet.
  EXPECT_THAT(read("shift.html"),
              AllOf(HasSubstr(R"(=wet</td><td class="n">1 h 28 min</td><td class="n">36.7%)"),
                    HasSubstr(R"(&#60;b&#62;dry</td><td class="n">29 min 00 s)"), HasSubstr("mean 59 mm"),
                    HasSubstr("&#60;script&#62;ash"), HasSubstr("9.25"), Not(HasSubstr("<script")),
                    Not(HasSubstr("<i>")), Not(HasSubstr("<svg onload")), Not(HasSubstr("http:"))));
}

TEST_F(HistoryCommands, TheReportCoversTheLastEightHoursWithAlarmsAndMoves) {
  record_night();
  Recording(cell).alarms.raise("cell", "slow/speed", "no <overflow>");
  const core::AuditLog audit(cell);
  audit.write("armed", {{"who", "operator"}, {"text", "armed by operator"}});
  audit.write("write", {{"node", "plc"}, {"setpoint", "air"}, {"from", 4}, {"value", 6.5}});
  audit.write("write", {{"node", "plc"}, {"setpoint", "air"}, {"from", 6.5}, {"value", 5}});
  EXPECT_THAT(
      succeed("oreflow report cell --state state"),
      AllOf(
          HasSubstr("(8 h 00 min)"), HasSubstr("No samples"), HasSubstr("no &#60;overflow&#62;"),
          HasSubstr("armed by operator"),
          HasSubstr(
              R"(plc/air</td><td class="n">2</td><td class="n">4</td><td class="n">5</td><td class="n">4<)")));
}

TEST_F(HistoryCommands, ARunKeepsItsRowsSettingsAlarmsAndAPicture) {
  write_graph("sim:froth?frames=30&width=64&height=48");
  succeed("oreflow run cell.yaml --state state");
  const auto own = csv_rows(read("rows.csv"));
  const auto kept = csv_rows(succeed("oreflow export --state state"));
  ASSERT_EQ(kept.size(), 30);
  for (std::size_t i = 0; i < kept.size(); ++i)
    for (const char* column : {"frame", "source", "quality", "red", "pale"})
      ASSERT_EQ(kept[i].at(column), own[i].at(column));
  history::History past(cell);
  EXPECT_EQ(past.runs().at(0).nodes.at("pale").site_settings.at("off_delay_s"), "5");
  EXPECT_EQ(past.alarms().at(0).name, "pale/red");
  EXPECT_EQ(past.picture_times().size(), 1);
  EXPECT_THAT(succeed("oreflow report --state state"), HasSubstr("data:image/jpeg;base64,/9j/"));
}

// How much a kill may cost is a matter of time, which bench/history measures.
TEST_F(HistoryCommands, AKillLeavesItWholeAndSigtermLosesNothing) {
  write_graph("sim:froth?live&width=64&height=48");
  std::mt19937 random(1);
  std::size_t before = 0;
  for (const int signal : {SIGKILL, SIGKILL, SIGKILL, SIGKILL, SIGTERM}) {
    fs::remove(folder_ / "rows.csv");
    Process line(folder_.path(), "oreflow run cell.yaml --state state");
    std::size_t seen = 0;
    ASSERT_TRUE(eventually([&] {
      return (seen = history::History(cell).summary({}, {}).sample_count()) > before;
    })) << line.output();
    pause_for(static_cast<double>(random() % 500) / 1000, {});
    ASSERT_TRUE(line.stop(signal));

    EXPECT_EQ(history::Database::open(cell / history::kFileName)
                  ->whole("SELECT integrity_check = 'ok' FROM pragma_integrity_check"),
              1);
    const auto own = csv_rows(read("rows.csv"));
    const auto kept = csv_rows(succeed("oreflow export --state state"));
    ASSERT_GE(kept.size(), signal == SIGTERM ? before + own.size() : seen);
    for (std::size_t i = before; i < kept.size(); ++i)
      for (const char* column : {"frame", "time", "red"})
        ASSERT_EQ(kept[i].at(column), own.at(i - before).at(column));
    before = kept.size();
  }
  EXPECT_THAT(history::History(cell).alarms(),
              ::testing::Each(::testing::Field(&history::PastAlarm::cleared_s, ::testing::Ne(std::nullopt))));
}

TEST_F(HistoryCommands, APlantFileSetsItOrTurnsItOff) {
  write_graph("sim:froth?frames=3&width=64&height=48");
  write("plant.yaml", "oreflow: 1\nlines:\n  cell: {graph: cell.yaml, history: {max_md: 5}}\n");
  refuse("oreflow run plant.yaml --state state", 2, "did you mean 'max_mb'");
  write("plant.yaml", "oreflow: 1\nlines:\n  cell: {graph: cell.yaml, history: false}\n");
  succeed("oreflow run plant.yaml --state state");
  EXPECT_FALSE(fs::exists(cell / history::kFileName));
}

}  // namespace
}  // namespace oreflow::testing
