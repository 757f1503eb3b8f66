#include <gtest/gtest.h>

#include <numeric>
#include <oreflow/testing.hpp>
#include <random>

namespace oreflow::testing {
namespace {

Setup with_columns(const std::vector<std::string>& names) {
  Setup setup;
  for (const std::string& name : names) setup.input_columns.push_back({name});
  return setup;
}

TEST(Window, EqualsThePlainMeanForAnyLengthAndStep) {
  std::mt19937 random(1);
  for (int trial = 0; trial < 50; ++trial) {
    const std::size_t length = 1 + random() % 9;
    const std::size_t step = 1 + random() % 9;
    Harness node("filter.window",
                 "{samples: " + std::to_string(length) + ", step: " + std::to_string(step) + "}",
                 with_columns({"x"}));
    std::vector<double> values;
    while (values.size() < 40) {
      values.push_back(static_cast<double>(random() % 1000));
      const Result result = node(Record{{0, values.back()}});
      ASSERT_EQ(result.skipped(), values.size() < length || (values.size() - length) % step != 0);
      if (result.skipped()) continue;
      EXPECT_DOUBLE_EQ(*result["x"].number(),
                       std::accumulate(values.end() - length, values.end(), 0.0) / length);
    }
  }
}

TEST(Window, CutsTimeIntoEqualPartsAndNeverSpansClips) {
  Harness node("filter.window", "{seconds: 1}", with_columns({"x"}));
  std::vector<double> means;
  for (int i = 0; i < 90; ++i) {
    node.sample.clip = i / 60;
    node.sample.time_s = i * 0.04;
    if (const Result result = node(Record{{0, i}}); !result.skipped()) means.push_back(*result["x"].number());
  }
  EXPECT_EQ(means, (std::vector<double>{12, 37, 72}));
}

TEST(Window, LeavesOutBadSamplesAndEmptyCells) {
  Harness node("filter.window", "{samples: 3}", with_columns({"x", "never"}));
  node(Record{{0, 4}});
  node(Record{});
  node.verdict = {Quality::bad, "glare"};
  const Result mostly_good = node(Record{{0, 1000}});
  EXPECT_EQ(mostly_good["x"].number(), 4);
  EXPECT_TRUE(mostly_good["never"].empty());
  EXPECT_EQ(mostly_good.verdict.quality, Quality::good);

  node(Record{{0, 1000}});
  node(Record{{0, 1000}});
  const Result all_bad = node(Record{{0, 1000}});
  EXPECT_TRUE(all_bad["x"].empty());
  EXPECT_EQ(all_bad.verdict.quality, Quality::bad);
  EXPECT_EQ(all_bad.verdict.reason, "glare");
}

TEST(Window, OnALiveLineGivesNoOldMeanWhileTheCameraIsDown) {
  oreflow::Setup live = with_columns({"x"});
  live.add_trait(kLive);
  Harness node("filter.window", "{seconds: 20}", live);
  for (int i = 0; i < 100; ++i) {
    node.sample.time_s = i * 0.04;
    ASSERT_TRUE(node(Record{{0, 7}}).skipped());
  }
  node.verdict = {Quality::bad, "no camera"};
  std::vector<int> said_at_s;
  for (int second = 4; second <= 21; ++second) {
    node.sample.time_s = second;
    const Result result = node(Record{});
    if (result.skipped()) continue;
    said_at_s.push_back(second);
    EXPECT_TRUE(result["x"].empty());
    EXPECT_EQ(result.verdict.quality, Quality::bad);
    EXPECT_EQ(result.verdict.reason, "no camera");
  }
  EXPECT_EQ(said_at_s, (std::vector<int>{7, 12, 17, 20}));
}

TEST(Window, AveragesDirectionsAsAngles) {
  Harness node("filter.window", "{samples: 2}", with_columns({"direction_deg"}));
  node(Record{{0, 160}});
  EXPECT_NEAR(*node(Record{{0, -170}})["direction_deg"].number(), 175, 1e-9);
}

TEST(Formula, GivesAirRecovery) {
  Harness node("filter.formula",
               "{constants: {height_mm: 40, lip_mm: 2000}, columns: {overflow: speed * height_mm * lip_mm / "
               "1e9, recovery: overflow / air}}",
               with_columns({"speed", "air"}));
  EXPECT_DOUBLE_EQ(*node(Record{{0, 100}, {1, 0.02}})["recovery"].number(), 0.4);

  const Result no_air = node(Record{{0, 100}, {1, 0}});
  EXPECT_TRUE(no_air["recovery"].empty());
  EXPECT_EQ(no_air.verdict.quality, Quality::uncertain);
}

TEST(Formula, GivesNothingFromAnEmptyColumn) {
  Harness node("filter.formula", "{columns: {fast: 'speed >= 5 ? 1 : 0'}}", with_columns({"speed"}));
  EXPECT_EQ(node(Record{{0, 3}})["fast"].number(), 0);
  EXPECT_TRUE(node(Record{})["fast"].empty());
}

TEST(Formula, RefusesSlips) {
  for (const std::string formula : {"sped * 2", "speed * 1,5", "speed = 2", "(speed", ""})
    EXPECT_THROW(Harness("filter.formula", "{columns: {y: '" + formula + "'}}", with_columns({"speed"})),
                 SettingError)
        << formula;
}

}  // namespace
}  // namespace oreflow::testing
