#include <gmock/gmock.h>
#include <sys/resource.h>

#include <numbers>
#include <oreflow/average.hpp>
#include <oreflow/waiting.hpp>
#include <random>

#include "recording.hpp"
#include "support/process.hpp"

namespace oreflow::testing {
namespace {

namespace fs = std::filesystem;
using namespace history;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Pair;
using ::testing::ThrowsMessage;
using Text = std::string;
using Vector = std::vector<double>;

struct HistoryTest : ::testing::Test {
  // Each sample's size is its number in the whole test.
  void record(Recording& line, double from_s, int count, double step_s = 0.04) {
    for (int i = 0; i < count; ++i) line.add(from_s + i * step_s, {{0, recorded++}});
  }

  void expect_all_once_and_in_order() {
    const std::vector<Entry> entries = entries_in(folder);
    ASSERT_EQ(entries.size(), recorded);
    for (std::size_t i = 0; i < entries.size(); ++i) {
      ASSERT_EQ(entries[i].cells[0].number(), i);
      ASSERT_TRUE(i == 0 || entries[i].sample.time_s > entries[i - 1].sample.time_s);
    }
    EXPECT_EQ(past.summary({}, {}).sample_count(), recorded);
  }

  std::uintmax_t bytes_on_disk() const {
    std::uintmax_t bytes = 0;
    for (const auto& file : fs::directory_iterator(folder)) bytes += file.file_size();
    return bytes;
  }

  Scratch scratch;
  fs::path folder = scratch.path();
  History past{folder};
  std::size_t recorded = 0;
};

TEST_F(HistoryTest, ALineWithoutOneReadsAsEmptyAndNothingIsMade) {
  EXPECT_FALSE(past.extent());
  EXPECT_TRUE(past.columns().empty());
  EXPECT_TRUE(past.trend({}, 10, kNames).empty());
  EXPECT_TRUE(past.trend({0, 60}, 10, kNames).at(0).columns.at(0).mean.empty());
  EXPECT_FALSE(past.remove_assay(1));
  EXPECT_TRUE(fs::is_empty(folder));
}

TEST_F(HistoryTest, GivesBackEachSampleExactly) {
  const Vector numbers{0, 7, -7, 0.1, 0.5, 1e300, -1e-300, 268435456, 123456789012};
  Recording line(folder);
  for (std::size_t i = 0; i < numbers.size(); ++i)
    line.add(kStartS + i, {{0, numbers[i]}, {3, Vector{1, 0.25}}});
  line.sample.source = "rtsp://me:secret@camera/1";
  line.sample.origin = Origin::late;
  line.add(kStartS + 20.125, {{2, Text("ö'\"")}}, {Quality::uncertain, "dark"});
  line.finish();

  const std::vector<Entry> entries = entries_in(folder, {"bins", "size_mm", "absent", "class", "size_mm"});
  ASSERT_EQ(entries.size(), numbers.size() + 1);
  for (std::size_t i = 0; i < numbers.size(); ++i) {
    EXPECT_EQ(entries[i].cells[1].number(), numbers[i]);
    EXPECT_EQ(entries[i].cells[4].number(), numbers[i]);
    EXPECT_EQ(entries[i].cells[0], i % 5 == 0 ? Cell(Vector{1, 0.25}) : Cell());
    EXPECT_EQ(entries[i].sample.source, "camera");
  }
  const Entry& last = entries.back();
  EXPECT_EQ(last.sample.time_s, kStartS + 20.125);
  EXPECT_EQ(last.sample.sequence, numbers.size());
  EXPECT_EQ(last.sample.source, "rtsp://me:***@camera/1");
  EXPECT_EQ(last.sample.origin, Origin::late);
  EXPECT_EQ(last.verdict.reason, "dark");
  EXPECT_EQ(last.cells[3], Cell(Text("ö'\"")));
  EXPECT_TRUE(last.cells[1].empty());
  EXPECT_EQ(last.qualities[3], Quality::uncertain);
  EXPECT_FALSE(last.qualities[2]);
}

TEST_F(HistoryTest, AnyPeriodsSummaryIsTheAverageOfItsSamples) {
  std::mt19937 random(1);
  const auto uniform = [&](double low, double high) {
    return std::uniform_real_distribution(low, high)(random);
  };
  std::vector<core::Row> rows;
  double time_s = kStartS;
  for (int run = 0; run < 3; ++run) {
    Recording line(folder, {.settings = {.vector_every_s = 0}, .live = false});
    for (int i = 0; i < 1500; ++i) {
      time_s += std::round(uniform(0, 1) < 0.002 ? uniform(100, 2000) : uniform(1, 12)) / 8;
      const Verdict verdict{static_cast<Quality>(std::max(0, static_cast<int>(random() % 5) - 2))};
      const Record cells{{0, random() % 9 == 0 ? NAN : uniform(-5, 50)},
                         {1, std::remainder(uniform(150, 220), 360)},
                         {3, Vector{uniform(0, 1), 2}}};
      line.add(time_s, cells, verdict);
      rows.push_back({line.sample, verdict, cells});
    }
  }
  for (int trial = 0; trial < 60; ++trial) {
    const double from_s = std::round(uniform(kStartS - 100, time_s));
    const Period period{from_s, from_s + std::round(std::exp(uniform(0, 9)))};
    Average average({kColumns.begin(), kColumns.end()});
    std::optional<double> most;
    std::size_t count = 0;
    for (const core::Row& row : rows) {
      if (row.sample.time_s < period.from_s || row.sample.time_s >= period.to_s) continue;
      ++count;
      average.add(row.cells, row.verdict);
      if (row.verdict.quality != Quality::bad) most = std::max(most, row.cells[0].number());
    }
    const Record expected = average.mean();
    const Summary summary = past.summary(period, trial % 2 == 0 ? kNames : Names{"size_mm", "direction_deg"});
    ASSERT_EQ(summary.sample_count(), count);
    EXPECT_EQ(summary.verdict.quality, average.verdict().quality);
    EXPECT_EQ(summary.columns[0].most, most);
    for (const int column : {0, 1})
      EXPECT_NEAR(summary.columns[column].mean.number().value_or(999),
                  expected[column].number().value_or(999), 1e-9);
    if (trial % 2 != 0 || expected[3].empty()) continue;
    EXPECT_NEAR(summary.columns[3].mean.vector()->at(0), expected[3].vector()->at(0), 1e-6);
  }
}

TEST_F(HistoryTest, CountsTimeInEachStateButNotPauses) {
  Recording line(folder);
  for (int i = 0; i <= 700; ++i) line.add(kStartS + i, {{2, Text("wet")}});
  for (int i = 1; i <= 400; ++i) line.add(kStartS + 700 + i * 0.25, {{2, Text("dry")}});
  for (int i = 0; i < 40; ++i)
    line.add(kStartS + 7200 + i * 0.25, {{2, Text("dry")}}, {Quality::bad, "dark"});
  line.finish();
  const Summary all = past.summary({}, {"class"});
  EXPECT_THAT(all.columns[0].seconds_in, ElementsAre(Pair("dry", 100), Pair("wet", 700)));
  EXPECT_THAT(all.seconds, ElementsAre(800, 0, 10));

  const std::vector<Summary> trend = past.trend({kStartS + 1, kStartS + 7300}, 14, {"class"});
  ASSERT_EQ(trend.size(), 13);
  EXPECT_EQ(trend[1].period.from_s, kStartS + 600);
  EXPECT_EQ(trend[0].columns[0].mean, Cell(Text("wet")));
  EXPECT_EQ(trend[5].sample_count(), 0);
  EXPECT_EQ(trend[12].verdict.reason, "dark");
  EXPECT_TRUE(trend[12].columns[0].mean.empty());
  EXPECT_EQ(past.trend({kStartS, kStartS + 60}, 1000, {}).size(), 60);
}

TEST_F(HistoryTest, ColumnsAndSettingsMayChangeBetweenRuns) {
  Recording(folder, {.run = {.nodes = {{"sizes", {"features.bubbles", 1, {{"bins", "8"}}}}}}})
      .add(kStartS, {{0, 2}});
  Recording(folder, {.run = {.columns = {{{"speed"}}, {{"size_mm"}}}, .nodes = {{"sizes", {"other", 2}}}}})
      .add(kStartS + 1, {{0, 50}, {1, 4}});
  EXPECT_EQ(past.summary({}, {"size_mm"}).columns[0].mean.number(), 3);
  ASSERT_EQ(past.columns().size(), 5);
  EXPECT_EQ(past.columns()[0].name, "speed");
  const std::vector<history::Run> runs = past.runs();
  ASSERT_EQ(runs.size(), 2);
  EXPECT_EQ(runs[0].nodes.at("sizes").settings.at("bins"), "8");
  EXPECT_EQ(runs[0].period.to_s, kStartS + 0.001);
  EXPECT_EQ(runs[1].nodes.at("sizes").version, 2);
  EXPECT_EQ(past.runs({kStartS + 0.5, kStartS + 9}).size(), 1);
}

TEST_F(HistoryTest, ClockStepsNeitherReorderNorDuplicate) {
  std::mt19937 random(2);
  double clock_s = kStartS;
  for (int run = 0; run < 6; ++run) {
    Recording line(folder);
    for (int stretch = 0; stretch < 3; ++stretch) {
      record(line, clock_s, 200);
      clock_s += 8 + std::array{-3600.0, -8.0, -0.04, 0.0, 30.0, 3600.0}[random() % 6];
    }
  }
  expect_all_once_and_in_order();
  EXPECT_NEAR(past.summary({}, {}).seconds[0], 0.04 * recorded, 1);
}

TEST_F(HistoryTest, AClockSetBackRaisesAnAlarmUntilItHasCaughtUp) {
  Recording line(folder);
  record(line, kStartS, 10, 1);
  record(line, kStartS - 90, 10, 1);
  ASSERT_TRUE(eventually([&] { return line.alarms.active("cell").size() == 1; }));
  record(line, kStartS - 80, 110, 1);
  ASSERT_TRUE(eventually([&] { return line.alarms.active("cell").empty(); }));
  line.finish();
  expect_all_once_and_in_order();
  EXPECT_EQ(entries_in(folder).back().sample.time_s, kStartS + 29);
}

TEST_F(HistoryTest, SamplesWithoutAClockAreTimedByTheirArrival) {
  const double before_s = wall_time_s();
  for (int run = 0; run < 2; ++run) {
    Recording line(folder, {.live = false});
    line.sample.wall_clock = false;
    record(line, 0, 50, 3600);
    line.add(std::nullopt, {{0, recorded++}});
  }
  expect_all_once_and_in_order();
  EXPECT_GE(past.extent()->from_s, before_s - 0.001);
  EXPECT_LT(past.extent()->to_s, wall_time_s() + 1);
}

TEST_F(HistoryTest, ADatedRecordingKeepsItsTimesAndIsStoredOnce) {
  for (int run = 0; run < 2; ++run) {
    Recording line(folder, {.live = false});
    line.add(std::nullopt, {}, {Quality::bad, "unreadable"});
    record(line, kStartS, 5, 1);
    line.add(std::nullopt, {}, {Quality::bad, "unreadable"});
    line.add(kStartS + 9, {});
    line.finish();
    EXPECT_EQ(line.messages.find("8 recorded samples were left out") != Text::npos, run == 1);
  }
  EXPECT_EQ(entries_in(folder).size(), 8);
  EXPECT_EQ(past.extent()->from_s, kStartS);
  EXPECT_EQ(past.extent()->to_s, kStartS + 9.001);
}

TEST_F(HistoryTest, TheCapDropsOldDetailAndKeepsMeansAssaysAndLabels) {
  past.save(Assay{.name = "ash", .value = 9, .period = {kStartS, kStartS + 60}});
  past.save(Label{.period = {kStartS, kStartS + 60}, .state = "wet"});
  constexpr int kCount = 100'000;
  Recording line(folder, {.settings = {.max_mb = 2}, .live = false, .queue_bytes = 4 << 20});
  for (int i = 0; i < kCount; ++i) line.add(kStartS + i, {{0, i + 0.1}, {1, 0.1}, {2, Text("wet")}});
  ASSERT_TRUE(eventually([&] { return line.recorder->counts().written == kCount; }));
  EXPECT_LE(bytes_on_disk(), 2e6);
  line.finish();

  EXPECT_GT(past.sample_extent()->from_s, kStartS + kCount / 2.0);
  EXPECT_EQ(past.extent()->from_s, kStartS);
  EXPECT_EQ(past.assays().size() + past.labels().size(), 2);
  EXPECT_NEAR(*past.summary({kStartS, kStartS + 600}, kNames).columns[0].mean.number(), 299.6, 1e-9);
  // However it is cut, each sample counts once.
  for (const double interval_s : {7.0, 100.0, 5000.0}) {
    for (const Names& names : {kNames, Names{"size_mm"}}) {
      std::uint64_t count = 0;
      past.summaries({}, interval_s, names,
                     [&](const Summary& part) { return (count += part.sample_count()) > 0; });
      EXPECT_EQ(count, kCount) << interval_s;
    }
  }
  for (const Summary& point : past.trend({kStartS, kStartS + 300}, 300, {"size_mm"}))
    EXPECT_GT(point.sample_count(), 0);
}

TEST_F(HistoryTest, AFullDiskRaisesAnAlarmCountsTheLossAndRecovers) {
  rlimit usual{};
  getrlimit(RLIMIT_FSIZE, &usual);
  // Full in mid-run, and full from the start.
  for (const int before : {100, 0}) {
    const fs::path own = folder / std::to_string(before);
    Recording line(own, {.queue_bytes = 200'000});
    record(line, kStartS, before);
    ASSERT_TRUE(eventually([&] { return line.recorder->counts().written == std::uint64_t(before); }));
    const rlimit none{0, usual.rlim_max};
    setrlimit(RLIMIT_FSIZE, &none);
    record(line, kStartS + 10, 1);
    const bool raised = eventually([&] { return line.alarms.active("cell").size() == 1; });
    record(line, kStartS + 11, 4999);
    setrlimit(RLIMIT_FSIZE, &usual);
    ASSERT_TRUE(raised);
    ASSERT_TRUE(eventually([&] { return line.alarms.active("cell").empty(); }));
    const std::uint64_t lost = line.recorder->counts().lost;
    line.finish();

    EXPECT_GT(lost, 0);
    EXPECT_EQ(entries_in(own).size() + lost, before + 5000);
    EXPECT_EQ(entries_in(own).back().cells[0].number(), recorded - 1);
    const std::vector<PastAlarm> alarms = History(own).alarms();
    ASSERT_EQ(alarms.size(), 1);
    EXPECT_THAT(alarms[0].message, HasSubstr(std::to_string(lost) + " samples were lost"));
  }
}

TEST_F(HistoryTest, KeepsAlarmsAndWhoAcknowledgedThem) {
  Recording line(folder);
  line.alarms.raise("cell", "slow/alarm", "speed is low");
  line.alarms.acknowledge("cell", "slow/alarm", "operator");
  line.alarms.clear("cell", "slow/alarm");
  line.alarms.raise("cell", "dark/alarm", "too dark");
  ASSERT_TRUE(eventually([&] { return past.alarms().size() == 2; }));
  EXPECT_EQ(past.alarms()[0].acknowledged_by, "operator");
  EXPECT_GE(past.alarms()[0].cleared_s, past.alarms()[0].acknowledged_s);
  EXPECT_FALSE(past.alarms()[1].cleared_s);
  line.finish();
  EXPECT_TRUE(past.alarms()[1].cleared_s);
  EXPECT_EQ(past.alarms({}, 1).at(0).message, "too dark");
  EXPECT_TRUE(past.alarms({0, 1000}).empty());
}

TEST_F(HistoryTest, AssaysLabelsAndEstimatesCanBeChanged) {
  Assay assay{.name = "ash'); --", .value = 9, .period = {100, 200}, .who = "lab"};
  const std::int64_t id = past.save(assay);
  assay.value = 10;
  EXPECT_EQ(History(folder).save(assay), id);
  assay.id = id;
  assay.period = {300, 300};
  past.save(assay);
  EXPECT_TRUE(past.assays({0, 300}).empty());
  EXPECT_EQ(past.assays({300, 301}).at(0).value, 10);
  EXPECT_THROW(past.save(std::vector<Assay>{{0, "zinc", 1, {1, 2}}, {0, "zinc", NAN, {2, 3}}}),
               std::invalid_argument);
  EXPECT_TRUE(past.remove_assay(id));
  EXPECT_TRUE(past.assays().empty());
  EXPECT_THROW(past.save(assay), std::invalid_argument);

  Label label{.period = {100, 200}, .state = "wet"};
  label.id = past.save(label);
  label.state = "dry";
  past.save(label);
  EXPECT_EQ(past.labels({150, 160}).at(0).state, "dry");
  EXPECT_THROW(past.save(Label{.period = {2, 1}, .state = "wet"}), std::invalid_argument);
  EXPECT_TRUE(past.remove_label(label.id));

  past.save("shadow", {{1, 2.5}, {2, Text("12")}, {3, {}, Quality::bad}});
  const std::vector<Estimate> estimates = past.estimates("shadow");
  ASSERT_EQ(estimates.size(), 3);
  EXPECT_EQ(estimates[0].value.number(), 2.5);
  EXPECT_EQ(estimates[1].value, Cell(Text("12")));
  EXPECT_TRUE(estimates[2].value.empty());
}

TEST_F(HistoryTest, AFileOfAnotherFormatIsRefusedAndLeftAlone) {
  Database::create(folder / kFileName)->script("PRAGMA user_version = 2");
  EXPECT_THAT([&] { past.extent(); }, ThrowsMessage<std::runtime_error>(HasSubstr("has format 2")));
  write_file(folder / kFileName, "some notes");
  Recording line(folder);
  line.add(kStartS, {});
  line.finish();
  EXPECT_THAT(line.messages, HasSubstr("lacks 1 samples"));
  EXPECT_EQ(read_file(folder / kFileName), "some notes");
}

}  // namespace
}  // namespace oreflow::testing
