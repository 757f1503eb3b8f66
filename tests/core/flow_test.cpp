// What happens to the samples of one line.
#include <fmt/core.h>

#include <oreflow/errors.hpp>
#include <random>

#include "core/fixture.hpp"

namespace oreflow::testing {
namespace {

using namespace std::chrono_literals;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using Flow = GraphTest;
constexpr std::nullopt_t kEmpty = std::nullopt;

std::optional<double> fail_on_1(double n, Context& /*context*/) {
  if (n == 1) throw std::runtime_error("boom");
  return n;
}

TEST_F(Flow, AnyGraphGivesWhatPlainArithmeticGivesOnAnyThreads) {
  script().hooks["jitter"] = [](double n, Context& /*context*/) {
    if (std::fmod(n, 7) == 0) std::this_thread::sleep_for(50us);
    return n;
  };
  std::mt19937 random(3);
  for (const int threads : {1, 2, 8, 1, 2, 8, 3, 5, 8}) {
    std::string graph = "\n  n0: {type: test.count, samples: 200}\n";
    std::vector<double> factors{1};
    for (std::size_t i = 1; i < 14; ++i) {
      const std::size_t a = random() % i;
      const std::size_t b = random() % i;
      const std::array types{"map", "map", "ordered", "blocking"};
      graph += fmt::format("  n{}: {{type: test.{}, in: [n{}{}], hook: jitter, gain: 2}}\n", i,
                           types.at(random() % 4), a, a == b ? "" : fmt::format(", n{}", b));
      factors.push_back(2 * (factors[a] + (a == b ? 0 : factors[b])));
    }
    run({graph + "  out: {type: test.collect, in: n13}"}, threads);
    std::vector<std::optional<double>> expected(200);
    for (std::size_t n = 0; n < expected.size(); ++n) expected[n] = n * factors.back();
    EXPECT_EQ(column("out"), expected) << graph;
  }
}

TEST_F(Flow, AnExceptionCostsOneRowAndNamesItsNode) {
  script().hooks["fail"] = fail_on_1;
  std::vector<bool> after_error;
  script().hooks["note"] = [&](double n, Context& context) {
    after_error.push_back(context.after_error);
    return n;
  };
  const core::LineReport report = run({R"(
  src: {type: test.count, samples: 4}
  a: {type: test.map, in: src, hook: fail}
  b: {type: test.ordered, in: a, hook: note}
  out: {type: test.collect, in: [b, src]})"});
  EXPECT_THAT(column("out", 0), ElementsAre(0, kEmpty, 2, 3));
  EXPECT_THAT(column("out", 1), ElementsAre(0, 1, 2, 3));
  EXPECT_EQ(script().rows["out"][1].verdict.reason, "a: boom");
  EXPECT_THAT(after_error, ElementsAre(false, true, false));
  EXPECT_THAT(report.by_quality, ElementsAre(3, 0, 1));
  EXPECT_FALSE(report.failure);
}

TEST_F(Flow, SkipsPassThroughJoinsAndTheFirstInputSetsASinksPace) {
  script().hooks["even"] = [](double n, Context& /*context*/) {
    return std::fmod(n, 2) == 0 ? std::optional(n) : kEmpty;
  };
  run({R"(
  src: {type: test.count, samples: 4}
  even: {type: test.map, in: src, hook: even}
  sum: {type: test.map, in: [src, even]}
  slow: {type: test.collect, in: [sum, src]}
  fast: {type: test.collect, in: [src, sum]})"});
  EXPECT_THAT(column("slow"), ElementsAre(0, 4));
  EXPECT_THAT(column("fast", 1), ElementsAre(0, kEmpty, 4, kEmpty));
}

TEST_F(Flow, QualityReachesEverythingDownstreamAndNothingElse) {
  script().hooks["glare"] = [](double n, Context& context) {
    context.flag(Quality::uncertain, "glare");
    return n;
  };
  run({R"(
  src: {type: test.count, samples: 1}
  health: {type: test.map, in: src, hook: glare}
  a: {type: test.map, in: health}
  b: {type: test.map, in: health}
  below: {type: test.collect, in: [a, b]}
  beside: {type: test.collect, in: src})"});
  EXPECT_EQ(script().rows["below"].at(0).verdict.quality, Quality::uncertain);
  EXPECT_EQ(script().rows["below"].at(0).verdict.reason, "glare");
  EXPECT_EQ(script().rows["beside"].at(0).verdict.quality, Quality::good);
}

TEST_F(Flow, FeedbackGivesTheSampleBeforeWithinAClip) {
  run({R"(
  src: {type: test.count, samples: 7, clip: 4}
  sum: {type: test.add_feedback, in: src, feedback: twice}
  twice: {type: test.ordered, in: sum, gain: 2}
  out: {type: test.collect, in: sum})"});
  EXPECT_THAT(column("out"), ElementsAre(0, 1, 4, 11, 4, 13, 32));
  EXPECT_EQ(script().resets, 2);
}

TEST_F(Flow, FeedbackDrivesASourceInLockstep) {
  run({R"(
  src: {type: test.count, samples: 500, feedback: copy}
  copy: {type: test.map, in: src}
  out: {type: test.collect, in: copy})"},
      8);
  EXPECT_EQ(column("out").back(), 499 * 500 / 2);
}

TEST_F(Flow, ATapSeesSamplesInOrderAndCostsNothingOnceGone) {
  const std::string graph = " {src: {type: test.count, samples: 100}}";
  std::vector<std::uint64_t> seen;
  for (const bool listening : {false, true}) {
    core::Line& line = prepare({graph}, 4).line(0);
    core::Line::Tap tap =
        line.tap(line.graph().find_port(Setting::scalar("src.token")), [&](const core::Tapped& tapped) {
          if (tapped.value) seen.push_back(tapped.sample.sequence);
        });
    if (!listening) tap = nullptr;
    run_->start();
    ASSERT_TRUE(run_->wait_for(20s));
    EXPECT_EQ(script().extras_made, listening ? 100 : 0);
  }
  EXPECT_EQ(seen.size(), 100);
  EXPECT_TRUE(std::ranges::is_sorted(seen));
}

TEST_F(Flow, StoppingDrainsAndFinishes) {
  prepare({" {src: {type: test.count, samples: 2000000000}, out: {type: test.collect, in: src}}"}, 2).start();
  ASSERT_TRUE(eventually([] { return rows_of("out") > 50 && script().ticks > 0; }));
  run_->stop();
  ASSERT_TRUE(run_->wait_for(20s));
  EXPECT_EQ(run_->reports()[0].nodes[0].calls, rows_of("out"));
  EXPECT_EQ(column("out").back(), rows_of("out") - 1);
  EXPECT_TRUE(script().finished.at("out"));
}

TEST_F(Flow, NoSinkStartsUnlessEverySourceHas) {
  prepare({" {src: {type: test.count}, out: {type: test.collect, in: src}}",
           " {src: {type: test.count, broken: true}}"},
          1);
  EXPECT_THAT([&] { run_->start(); }, ::testing::ThrowsMessage<std::runtime_error>("line1/src: no camera"));
  EXPECT_TRUE(script().finished.empty());
}

TEST_F(Flow, NoSampleAtAllIsAFailure) {
  EXPECT_THAT(run({" {src: {type: test.count, samples: 0}, out: {type: test.collect, in: src}}"})
                  .failure.value_or(""),
              HasSubstr("no readable sample"));
  EXPECT_FALSE(script().finished.at("out"));
}

TEST_F(Flow, AFatalErrorEndsItsOwnLineOnly) {
  script().hooks["full"] = [](double n, Context& /*context*/) {
    return n < 5 ? n : throw Fatal("disk full");
  };
  const core::LineReport report =
      run({R"(
  src: {type: test.count, samples: 2000000000}
  a: {type: test.ordered, in: src, hook: full}
  lost: {type: test.collect, in: a})",
           " {src: {type: test.count, samples: 300}, out: {type: test.collect, in: src}}"});
  EXPECT_EQ(report.failure, "a: disk full");
  EXPECT_FALSE(script().finished.at("lost"));
  EXPECT_EQ(rows_of("out"), 300);
  EXPECT_TRUE(script().finished.at("out"));
}

}  // namespace
}  // namespace oreflow::testing
