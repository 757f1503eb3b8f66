#include "core/fixture.hpp"

namespace oreflow::testing {
namespace {

using namespace std::chrono_literals;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using SideInputs = GraphTest;
constexpr std::nullopt_t kEmpty = std::nullopt;

// Values 0, 10 and 20, at 0, 2.5 and 5 s.
const std::string kAir =
    " {src: {type: test.count, samples: 3, period_s: 2.5}, air: {type: test.map, in: src, hook: slow, gain: "
    "10}}";

std::string reader(const std::string& params) {
  return " {src: {type: test.count, samples: 9}, side: {type: side.line, line: line1, from: air, max_age_s: "
         "1.5, " +
         params + "}, out: {type: test.collect, in: [src, side]}}";
}

TEST_F(SideInputs, JoinTheLatestValueThatIsNotTooOldAndReplayAlike) {
  script().hooks["slow"] = [](double n, Context& /*context*/) {
    std::this_thread::sleep_for(10ms);
    return n;
  };
  const std::string journal = scratch_ / "air.jsonl";
  const auto expected = ElementsAre(0, 0, kEmpty, 10, 10, 20, 20, kEmpty, kEmpty);
  for (const int threads : {1, 4}) {
    run({reader("columns: air, record: " + journal), kAir}, threads);
    EXPECT_THAT(column("out", 1), expected);
  }
  EXPECT_EQ(script().rows["out"][1].verdict.quality, Quality::good);
  EXPECT_EQ(script().rows["out"][2].verdict.quality, Quality::uncertain);
  EXPECT_EQ(script().rows["out"][2].verdict.reason, "side: no value in the last 1.5 s");

  run({reader("columns: air, replay: " + journal)});
  EXPECT_THAT(column("out", 1), expected);
}

TEST_F(SideInputs, CarryTheOtherLinesFaults) {
  script().hooks["slow"] = [](double n, Context& /*context*/) {
    return n == 1 ? throw std::runtime_error("boom") : n;
  };
  run({reader("columns: air"), kAir});
  EXPECT_EQ(column("out", 1).at(3), kEmpty);
  EXPECT_EQ(script().rows["out"][3].verdict.quality, Quality::bad);
}

TEST_F(SideInputs, AreCheckedAgainstTheOtherLine) {
  EXPECT_THAT(check({reader("columns: aire"), kAir}), ElementsAre(HasSubstr("did you mean 'air'")));
  EXPECT_THAT(check({reader("columns: air")}),
              ElementsAre(HasSubstr("no line of this run is named 'line1'")));
  const std::string back =
      " {air: {type: test.count}, side: {type: side.line, line: line0, from: src, columns: n, max_age_s: 1}}";
  EXPECT_THAT(check({reader("columns: n, prefix: other_"), back}), ElementsAre(HasSubstr("cycle")));
}

}  // namespace
}  // namespace oreflow::testing
