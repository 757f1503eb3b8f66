#include "history/tally.hpp"

#include <gtest/gtest.h>

namespace oreflow::history {
namespace {

TEST(Tallies, AreNotGoodWhereTheCameraWasDownMostOfTheTime) {
  const Selection none;
  Tally tally(none);
  for (int frame = 0; frame < 250; ++frame) tally.add_sample(Quality::good, Origin::live, 40, "");
  for (int second = 1; second <= 50; ++second) {
    tally.add_sample(Quality::bad, Origin::live, 1000, "camera down");
    EXPECT_EQ(tally.summary({}).verdict.quality, second <= 10 ? Quality::good : Quality::uncertain) << second;
  }
}

}  // namespace
}  // namespace oreflow::history
