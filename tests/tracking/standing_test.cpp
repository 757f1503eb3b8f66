#include "tracking/standing.hpp"

#include <gtest/gtest.h>

namespace oreflow::tracking {
namespace {

constexpr Policy kPolicy{.recent = 5, .max_bias = 10, .drift_limit = 1, .first_guess = 7};

// Of a model that always says 20.
std::vector<Check> assays(const std::vector<double>& values) {
  std::vector<Check> checks;
  checks.reserve(values.size());
  for (const double value : values) checks.push_back({.value = value, .model = 20});
  return checks;
}

Standing after(const std::vector<double>& values) {
  std::vector<Check> checks = assays(values);
  return follow(checks, kPolicy);
}

TEST(Standing, NeedsThreeAssays) {
  EXPECT_EQ(after({23, 23}).bias, 0);
  EXPECT_FALSE(after({23, 23}).drifting);
  EXPECT_EQ(after({23, 23, 23}).bias, 3);
  EXPECT_TRUE(after({23, 23, 23}).drifting);
}

TEST(Standing, IsNotMovedByOneMistypedAssay) {
  EXPECT_EQ(after({20, 20, 20, 2000}).bias, 0);
  EXPECT_FALSE(after({20, 20, 20, 2000}).drifting);
}

TEST(Standing, ForgetsOldAssaysAndKeepsToItsLimit) {
  EXPECT_EQ(after({25, 25, 25, 25, 25, 20, 20, 20}).bias, 0);
  EXPECT_FALSE(after({25, 25, 25, 25, 25, 20, 20, 20}).drifting);
  EXPECT_EQ(after({0.2, 0.2, 0.2}).bias, -10);
}

TEST(Standing, ScatterIsDriftWithoutBias) {
  EXPECT_EQ(after({17, 23, 17, 23}).bias, 0);
  EXPECT_TRUE(after({17, 23, 17, 23}).drifting);
}

TEST(Standing, RivalsKnowOnlyEarlierAssays) {
  std::vector<Check> checks = assays({21, 22, 29, 23, 40});
  checks[2].model.reset();
  follow(checks, kPolicy);
  EXPECT_EQ(checks[0].last_assay, 7);
  EXPECT_EQ(checks[3].last_assay, 29);
  EXPECT_EQ(checks[3].corrected, 20);
  EXPECT_EQ(checks[4].corrected, 22);
}

TEST(Standing, ClassesHaveAShareWrongAndNoBias) {
  std::vector<Check> checks = assays({20, 1, 20, 2});
  const Standing standing =
      follow(checks, {.task = Task::classification, .max_bias = 10, .drift_limit = 0.3});
  EXPECT_EQ(standing.recent_error, 0.5);
  EXPECT_EQ(standing.bias, 0);
  EXPECT_TRUE(standing.drifting);
}

}  // namespace
}  // namespace oreflow::tracking
