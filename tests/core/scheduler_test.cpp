// How lines share the workers. The tests count samples; none measures time.
#include "core/fixture.hpp"

namespace oreflow::testing {
namespace {

using namespace std::chrono_literals;

class Sharing : public GraphTest {
 protected:
  Sharing() {
    script().hooks["hang"] = [this](double n, Context& /*context*/) {
      ++hanging_;
      released_.wait(false);
      return n;
    };
    script().hooks["slow"] = [](double n, Context& /*context*/) {
      std::this_thread::sleep_for(1ms);
      return n;
    };
  }
  ~Sharing() override {
    release();
    run_.reset();
  }
  void release() {
    released_ = true;
    released_.notify_all();
  }

  static std::string line(const std::string& source, const std::string& type, const std::string& hook,
                          const std::string& out) {
    return " {src: {type: test.count, " + source + "}, a: {type: test." + type + ", in: src, hook: " + hook +
           "}, " + out + ": {type: test.collect, in: a}}";
  }

  std::atomic<int> hanging_{0};
  std::atomic<bool> released_{false};
};

const std::string kEndless = "samples: 2000000000";

TEST_F(Sharing, ThreadsBoundTheNodesRunningAtOnceAndAreAllUsed) {
  for (const int threads : {1, 3}) {
    std::atomic<int> running = 0;
    std::atomic<int> most = 0;
    script().hooks["count"] = [&](double n, Context& /*context*/) {
      const int now = ++running;
      for (int seen = most; now > seen && !most.compare_exchange_weak(seen, now);) {
      }
      eventually([&] { return most >= threads; });
      std::this_thread::sleep_for(200us);
      --running;
      return n;
    };
    run({line("samples: 60", "map", "count", "x"), line("samples: 60", "map", "count", "y")}, threads);
    EXPECT_EQ(most, threads);
  }
}

TEST_F(Sharing, ARecordingWaitsAndLosesNothing) {
  prepare({line("samples: 1000", "ordered", "hang", "out")}, 2).start();
  constexpr int kPermitsAndReadAhead = 6 + 2;
  ASSERT_TRUE(eventually([&] { return script().read >= kPermitsAndReadAhead; }));
  std::this_thread::sleep_for(20ms);
  EXPECT_LE(script().read, kPermitsAndReadAhead + 1);
  release();
  ASSERT_TRUE(run_->wait_for(20s));
  EXPECT_EQ(rows_of("out"), 1000);
}

TEST_F(Sharing, ALiveLineDropsItsOldestAndCountsThem) {
  prepare({line("samples: 1000, live: true", "ordered", "hang", "out")}, 2).start();
  ASSERT_TRUE(eventually([&] { return script().read == 1000; }));
  release();
  ASSERT_TRUE(run_->wait_for(20s));
  const std::vector<Row>& rows = script().rows["out"];
  EXPECT_LT(rows.size(), 12);
  EXPECT_EQ(rows.size() + run_->reports()[0].dropped, 1000);
  EXPECT_EQ(rows.back().values[0], 999);
  EXPECT_EQ(rows.back().sample.sequence, rows.size() - 1);
}

TEST_F(Sharing, AFloodingLineLeavesItsNeighbourAnEqualShareOfOneWorker) {
  prepare({line(kEndless, "map", "slow", "flood"), line(kEndless, "map", "slow", "other")}, 1).start();
  ASSERT_TRUE(eventually([] { return rows_of("flood") + rows_of("other") > 600; }));
  run_->stop();
  ASSERT_TRUE(run_->wait_for(20s));
  EXPECT_GT(rows_of("flood"), 150);
  EXPECT_GT(rows_of("other"), 150);
}

TEST_F(Sharing, ALightLinePassesAHeavyOne) {
  script().hooks["heavy"] = [](double n, Context& /*context*/) {
    std::this_thread::sleep_for(30ms);
    return n;
  };
  prepare({line(kEndless, "map", "heavy", "heavy"), line("samples: 200", "map", "slow", "light")}, 1).start();
  ASSERT_TRUE(eventually([] { return rows_of("light") == 200; }));
  EXPECT_LT(rows_of("heavy"), 100);
}

TEST_F(Sharing, AHungLineGivesUpItsWorkersAndCanRecover) {
  for (const int threads : {1, 2}) {
    released_ = false;
    hanging_ = 0;
    prepare({line("samples: 50", "map", "hang", "hung"), line(kEndless, "map", "slow", "other")}, threads,
            50ms)
        .start();
    ASSERT_TRUE(eventually([&] { return hanging_ > 0; }));
    const std::size_t before = rows_of("other");
    ASSERT_TRUE(eventually([&] { return rows_of("other") > before + 200; }));
    EXPECT_EQ(rows_of("hung"), 0);
    EXPECT_EQ(run_->line(0).longest_call().node, "a");
    release();
    EXPECT_TRUE(eventually([] { return rows_of("hung") == 50; }));
  }
}

TEST_F(Sharing, ABlockingNodeHoldsNoWorker) {
  prepare({line("samples: 5", "blocking", "hang", "hung"), line(kEndless, "map", "slow", "other")}, 1, 1h)
      .start();
  ASSERT_TRUE(eventually([&] { return hanging_ > 0; }));
  const std::size_t before = rows_of("other");
  EXPECT_TRUE(eventually([&] { return rows_of("other") > before + 50; }));
}

TEST_F(Sharing, GivingUpOnAHungLineStillFlushesItsRows) {
  script().hooks["later"] = [](double n, Context& context) {
    return n < 3 ? n : script().hooks.at("hang")(n, context);
  };
  prepare({line("samples: 9", "ordered", "later", "out")}, 2).start();
  ASSERT_TRUE(eventually([&] { return hanging_ > 0 && run_->reports()[0].samples == 3; }));
  run_->stop();
  run_->give_up();
  EXPECT_TRUE(script().finished.at("out"));
  EXPECT_EQ(run_->reports()[0].failure, "a: did not return in time");
}

}  // namespace
}  // namespace oreflow::testing
