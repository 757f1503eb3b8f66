#include <gtest/gtest.h>

#include <functional>

#include "progressive_search.hpp"
#include "tablesim/separation.hpp"

namespace oreflow::shaking_table {
namespace {

using Phase = ProgressiveSearch::Phase;
using Point = ProgressiveSearch::Point;

// A plant that does at once what it is asked, within 0 to 10.
struct Loop {
  ProgressiveSearch search;
  Point at;
  int moves = 0;

  void until_rest(const std::function<double(const Point&)>& value) {
    for (int round = 0; round < 200; ++round) {
      search.observe(at, value(at));
      if (search.phase() == Phase::reached || search.phase() == Phase::stalled) return;
      for (std::size_t i = 0; i < search.wish().size(); ++i) at[i] = std::clamp(search.wish()[i], 0.0, 10.0);
      ++moves;
    }
    ADD_FAILURE() << "the search never rests";
  }
};

auto hill(double x, double y) {
  return [=](const Point& at) { return 80 - std::pow(at[0] - x, 2) - std::pow(at[1] - y, 2); };
}

TEST(ProgressiveSearch, ClimbsAnyHillToTheGoalAndStays) {
  tablesim::Random random(1);
  for (int trial = 0; trial < 200; ++trial) {
    const auto value = hill(random.uniform(0, 10), random.uniform(0, 10));
    Loop loop{ProgressiveSearch({{1, 1}, 79, 0.01, 2}), {random.uniform(0, 10), random.uniform(0, 10)}};
    loop.until_rest(value);
    EXPECT_GE(value(loop.at), 79);
    EXPECT_LE(loop.moves, 25) << "twenty steps at most, and a few that are taken back";
    loop.search.observe(loop.at, value(loop.at) - 1.5);
    EXPECT_TRUE(loop.search.wish().empty());
  }
}

TEST(ProgressiveSearch, RestsAtTheBestPlaceWhereTheGoalLiesBeyondALimit) {
  Loop loop{ProgressiveSearch({{1, 1}, 79, 0.01, 2}), {5, 5}};
  loop.until_rest(hill(14, 3));
  EXPECT_EQ(loop.search.phase(), Phase::stalled);
  EXPECT_EQ(loop.at, (Point{10, 3}));
}

TEST(ProgressiveSearch, TakesBackEveryMoveThatGainsOnlyNoise) {
  tablesim::Random random(2);
  Loop loop{ProgressiveSearch({{1, 1}, 79, 0.2, 2}), {5, 5}};
  loop.until_rest([&](const Point& /*at*/) { return 50 + random.within(0.09F); });
  EXPECT_EQ(loop.at, (Point{5, 5}));
}

TEST(ProgressiveSearch, SetsOutAgainWhenThePlantChanges) {
  Loop loop{ProgressiveSearch({{1, 1}, 79, 0.01, 2}), {5, 5}};
  for (const auto& value : {hill(14, 3), hill(2, 8), hill(7, 1)}) loop.until_rest(value);
  EXPECT_EQ(loop.search.phase(), Phase::reached);
  EXPECT_GE(hill(7, 1)(loop.at), 79);
}

}  // namespace
}  // namespace oreflow::shaking_table
