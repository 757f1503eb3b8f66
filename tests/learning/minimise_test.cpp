#include "learning/minimise.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>

namespace oreflow::core {
namespace {

class Searches : public ::testing::TestWithParam<SearchMethod> {};

// A bowl around a point far from the middle, with a third of the box forbidden.
std::vector<double> bowl(const std::vector<SearchPoint>& points) {
  std::vector<double> costs;
  costs.reserve(points.size());
  for (const SearchPoint& point : points) {
    for (const double x : point) EXPECT_TRUE(x >= 0 && x <= 1) << x;
    costs.push_back(point[0] < 1.0 / 3 ? HUGE_VAL : std::hypot(point[0] - 0.85, point[1] - 0.2));
  }
  return costs;
}

TEST_P(Searches, FindTheBottomOfABowlFromAnySeed) {
  for (int seed = 0; seed < 20; ++seed) {
    const Minimum minimum = minimise({.method = GetParam(), .seed = seed}, 2, bowl);
    // As many random points would come to within about 0.01.
    EXPECT_LT(minimum.curve.back(), 0.005) << seed;
    EXPECT_EQ(bowl({minimum.point})[0], minimum.curve.back());
    EXPECT_EQ(minimum.curve.size(), 101U);
    EXPECT_TRUE(std::ranges::is_sorted(minimum.curve, std::greater()));
  }
}

TEST_P(Searches, DependOnTheSeedAlone) {
  const auto found = [](int seed) {
    return minimise({.method = GetParam(), .iterations = 3, .seed = seed}, 2, bowl).point;
  };
  EXPECT_EQ(found(1), found(1));
  EXPECT_NE(found(1), found(2));
}

TEST_P(Searches, StayInTheBoxWhereNoPointIsOfUse) {
  const auto useless = [](const std::vector<SearchPoint>& points) {
    return std::vector<double>(bowl(points).size(), HUGE_VAL);
  };
  EXPECT_EQ(minimise({.method = GetParam()}, 2, useless).curve.back(), HUGE_VAL);
}

INSTANTIATE_TEST_SUITE_P(All, Searches,
                         ::testing::Values(SearchMethod::sparrow, SearchMethod::genetic,
                                           SearchMethod::swarm));

}  // namespace
}  // namespace oreflow::core
