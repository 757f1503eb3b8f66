#include <fmt/core.h>

#include <regex>

#include "support/program.hpp"

namespace oreflow::testing {
namespace {

using ::testing::HasSubstr;
using Rows = std::vector<std::map<std::string, std::string>>;

class TableLoop : public ProgramTest {
 protected:
  void SetUp() override {
#ifndef OREFLOW_HAS_OPENVINO
    GTEST_SKIP() << "built without OpenVINO";
#endif
  }

  // Trained once for all tests, with the defaults.
  struct Trained {
    Scratch folder;
    std::string scores;
  };
  const Trained& trained() const {
    static Trained once;
    if (once.scores.empty())
      once.scores = succeed("oreflow train shaking-table --input sim:table --json --model " +
                            (once.folder / "m").string());
    return once;
  }
  std::string model() const { return trained().folder / "m"; }

  std::string run(const std::string& options, const std::string& more = "") const {
    return succeed(fmt::format("oreflow run shaking-table --model {} --input 'sim:table?fps=0.2&{}' {}",
                               model(), options, more));
  }
  static double number(const Rows::value_type& row, const char* column) { return std::stod(row.at(column)); }
};

TEST_F(TableLoop, EveryGraphChecksWithEitherSegmenter) {
  succeed("oreflow check shaking-table-masks");
  for (const std::string graph : {"shaking-table", "shaking-table-belt", "shaking-table-modbus"})
    succeed(
        fmt::format("oreflow check {0} && oreflow check {0} --set belt.type=segment.belt_threshold", graph));
  refuse("oreflow check shaking-table --input 'sim:table?start=7'", 2, "from 1 to 6");
  refuse("oreflow check shaking-table --input 'sim:table?trials=3&change=5'", 2, "is for a run");
  refuse("oreflow check shaking-table --set 'optimizer.steps={watter: 5}'", 2, "did you mean 'watter'");
}

TEST_F(TableLoop, AHundredNoisyTrialsPredictEfficiency) {
  std::smatch found;
  const std::string& scores = trained().scores;
  // The first is that of the main target.
  ASSERT_TRUE(std::regex_search(scores, found, std::regex("\"r2\":([-0-9.e]+)"))) << scores;
  EXPECT_GE(std::stod(found[1]), 0.85);
}

TEST_F(TableLoop, EachPublishedStartReachesTheTargetAndRecovers) {
  const std::string table = succeed(fmt::format("OREFLOW=oreflow MODEL={} '{}/bench/shaking-table/run' 1",
                                                model(), source_directory().string()));
  // One run: reached, recovered, and no limit broken.
  for (int start = 1; start <= 6; ++start)
    EXPECT_TRUE(std::regex_search(
        table, std::regex(fmt::format(R"(\n +{} +1 +1 +1 +\S+ +\d+ +1 +1 +\S+ +\d+ +0\n)", start))))
        << table;
}

TEST_F(TableLoop, LockstepGivesTheSameRunOnAnyNumberOfThreads) {
  const std::string alone = run("start=2&frames=30", "--threads 1");
  EXPECT_EQ(run("start=2&frames=30", "--threads 4"), alone);
  const Rows rows = csv_rows(alone);
  EXPECT_NE(rows.front().at("water_ml_s"), rows.back().at("water_ml_s"));
}

TEST_F(TableLoop, NothingMovesOnPicturesThatCannotBeTrusted) {
  // Too dark; and a belt far from any that the model learned on.
  for (const std::string options : {"light=0.05", "water=20&slope=0.5&start=3"}) {
    const Rows rows = csv_rows(run("frames=20&" + options));
    EXPECT_NE(rows.back().at("quality"), "good") << options;
    EXPECT_EQ(rows.back().at("control_state"), "holding") << options;
    for (const char* column : {"water_ml_s", "slope_deg"})
      EXPECT_EQ(rows.back().at(column), rows.front().at(column));
  }
}

TEST_F(TableLoop, ATargetOutOfReachEndsInRestAndAnAlarm) {
  const Outcome outcome =
      shell(fmt::format("oreflow run shaking-table --model {} --input "
                        "'sim:table?start=4&fps=0.2&frames=150&drift=0' --set target=95",
                        model()));
  const Rows rows = csv_rows(outcome.out);
  ASSERT_FALSE(rows.empty()) << outcome.err;
  EXPECT_EQ(rows.back().at("search_state"), "stalled");
  EXPECT_GT(number(rows.back(), "true_efficiency_pct"), 75);
  EXPECT_THAT(outcome.err, HasSubstr("no move raises"));
}

TEST_F(TableLoop, PicturesAndASheetOfAssaysTrainAModel) {
  succeed(R"(oreflow run shaking-table-masks --input 'sim:table?trials=40&seed=3' --output set
             test -f set/masks/trial0039.png
             cut -d, -f3,6-12 set/truth.csv | sed '1s/source/picture/; 2,$s/,/.jpg,/' > assays.csv
             oreflow run table-efficiency --input assays.csv --output labels.csv)");
  const Rows labels = csv_rows(read("labels.csv"));
  const Rows truth = csv_rows(read("set/truth.csv"));
  ASSERT_EQ(labels.size(), 40);
  for (std::size_t i = 0; i < labels.size(); ++i)
    EXPECT_NEAR(number(labels[i], "efficiency_pct"), number(truth[i], "efficiency_pct"), 1e-5);
  succeed("oreflow train shaking-table --input set/images --labels labels.csv --model own");
  const Rows rows = csv_rows(succeed("oreflow run shaking-table --input set/images --model own"));
  ASSERT_EQ(rows.size(), 40);
  EXPECT_NEAR(number(rows[0], "efficiency_estimate"), number(truth[0], "true_efficiency_pct"), 15);
}

TEST_F(TableLoop, TheExampleClosesTheLoopOverModbus) {
  succeed(fmt::format("OREFLOW=oreflow MODEL={} '{}/examples/shaking-table/run' 'my results'", model(),
                      source_directory().string()));
  const Rows truth = csv_rows(read("my results/truth.csv"));
  EXPECT_NEAR(number(truth.front(), "true_efficiency_pct"), 31.78, 0.5);
  EXPECT_EQ(truth.back().at("change"), "1");
  EXPECT_GE(number(truth.back(), "true_efficiency_pct"), 72);
  EXPECT_THAT(read("my results/loop.svg"), HasSubstr("another ore"));
}

}  // namespace
}  // namespace oreflow::testing
