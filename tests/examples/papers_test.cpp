#include <fmt/core.h>

#include "support/program.hpp"

namespace oreflow::testing {
namespace {

using ::testing::HasSubstr;

class Papers : public ProgramTest {
 protected:
  void walk_through(const std::string& name, int clips) const {
    succeed(fmt::format("OREFLOW=oreflow CLIPS={} '{}/examples/{}/run' 'my results'", clips,
                        source_directory().string(), name));
    EXPECT_THAT(read("my results/report.html"), HasSubstr(name));
  }

  // The simulator names each frame after its state.
  double share_right(const std::string& table) const {
    const auto rows = csv_rows(read(table));
    return std::ranges::count_if(
               rows, [](const auto& row) { return row.at("source").starts_with(row.at("class") + "/"); }) /
           static_cast<double>(rows.size());
  }
};

TEST_F(Papers, ReagentStateWalkthrough) {
  walk_through("reagent-state", 25);
  EXPECT_GT(share_right("my results/states.csv"), 0.5);
  const auto periods = csv_rows(read("my results/shift-log.csv"));
  ASSERT_GE(periods.size(), 3);
  for (const auto& period : periods) {
    EXPECT_NE(period.at("advice"), "");
    EXPECT_NE(period.at("measured_ash"), "");
  }
}

TEST_F(Papers, AshContentWalkthrough) {
  walk_through("ash-content", 15);
  std::map<std::string, double> ash;
  for (const auto& row : csv_rows(read("my results/ash.csv")))
    ash[row.at("source").substr(0, row.at("source").find('/'))] = std::stod(row.at("estimate"));
  EXPECT_GT(ash.at("excess-frother"), ash.at("normal"));
  EXPECT_GT(ash.at("normal"), ash.at("low-frother"));
}

TEST_F(Papers, ZincConditionWalkthrough) {
  walk_through("zinc-condition", 16);
  EXPECT_EQ(csv_rows(read("my results/conditions.csv")).size(), 8) << "two windows in each of four clips";
  EXPECT_GE(share_right("my results/conditions.csv"), 0.5);
}

TEST_F(Papers, EveryVariantChecks) {
  for (const auto& file : std::filesystem::directory_iterator(source_directory() / "graphs"))
    for (const char* method : {"reagent-state", "ash-content", "zinc-condition"})
      if (file.path().stem().string().starts_with(method))
        succeed("oreflow check " + file.path().stem().string());
}

TEST_F(Papers, EachTrainsOnRealStillsWithoutTimesAndOtherClasses) {
  SKIP_WITHOUT_SHARED_DATA();
  succeed(R"(for grade in high low; do
               mkdir -p few/$grade; clips=("$DATA"/grades/$grade/*); cp -r --no-preserve=mode "${clips[@]:0:3}" few/$grade
             done)");
  for (const char* method : {"reagent-state", "ash-content", "zinc-condition"}) {
    succeed(fmt::format("oreflow train {0} --input few --model {0}.model --folds 3", method));
    succeed(fmt::format("oreflow run {0} --input few --model {0}.model --output classes.csv", method));
    EXPECT_GT(share_right("classes.csv"), 0.8) << method;
  }
}

}  // namespace
}  // namespace oreflow::testing
