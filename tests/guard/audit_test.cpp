#include <oreflow/testing.hpp>
#include <thread>

#include "guard/controller.hpp"
#include "support/files.hpp"

namespace oreflow::core {
namespace {

namespace fs = std::filesystem;
using nlohmann::json;

TEST(AuditLog, RotatesWithinItsBoundAndLosesNothingBetweenWriters) {
  const testing::Scratch folder;
  const AuditLog::Bound bound{.file_bytes = 100'000, .files = 3};
  const auto add = [&](int writer, int count) {
    for (int i = 0; i < count; ++i)
      AuditLog(folder.path(), bound).write("test", {{"writer", writer}, {"n", i}});
  };
  {
    const std::jthread other(add, 0, 900);
    add(1, 900);
  }
  std::array next{899, 899};
  for (const json& entry : AuditLog(folder.path(), bound).newest({.limit = 10'000}))
    ASSERT_EQ(entry["n"], next.at(entry["writer"])--);
  EXPECT_EQ(next, (std::array{-1, -1}));

  add(0, 3000);
  std::uintmax_t bytes = 0;
  for (const auto& file : fs::directory_iterator(folder.path())) bytes += file.file_size();
  EXPECT_TRUE(bytes > 200'000 && bytes <= 300'000) << bytes;
}

TEST(AuditLog, FindsATimeRangeAndSurvivesHalfALine) {
  const testing::Scratch folder;
  testing::write_file(folder / "audit.jsonl",
                      "{\"time_s\":1}\n{\"time_s\":2}\n{\"time_s\":3}\n{\"time_s\":4,\"ev");
  const AuditLog log(folder.path());
  log.write("login", {{"who", "two\nlines \xFF"}});
  EXPECT_EQ(log.newest({.from_s = 2, .to_s = 10}), json::parse(R"([{"time_s":3},{"time_s":2}])"));
  EXPECT_EQ(log.newest({.limit = 1}).at(0)["who"], "two\nlines \uFFFD");
}

TEST(Journal, CountsEveryDecisionOfAnHourInFewEntries) {
  const testing::Scratch folder;
  Journal journal(AuditLog(folder.path()), "plc", false);
  constexpr int kFrames = 25 * 3600;
  for (int frame = 0; frame < kFrames; ++frame) {
    journal.add({Guard::Event::Kind::unwritten, "air", frame % 2 == 0 ? "dwell time" : "deadband", 5});
    journal.flush(frame / 25.0, frame + 1 == kFrames);
  }
  const json entries = AuditLog(folder.path()).newest({.limit = kFrames});
  int counted = 0;
  for (const json& entry : entries) counted += entry["count"].get<int>();
  EXPECT_EQ(counted, kFrames);
  EXPECT_LE(entries.size(), 2 * 61);
}

struct Valve : Actuator {
  Description configure(const std::vector<Setpoint>& /*setpoints*/) override { return {}; }
  Reading read() override { return {{value}}; }
  void write(std::size_t /*setpoint*/, double to) override { value = to; }
  double value = 50;
};

class ControllerTest : public ::testing::Test {
 protected:
  void start() {
    host.folder = folder / "nodes/plc";
    fs::create_directories(host.folder);
    const Limits limits{
        .name = "air", .max = 100, .step = 5, .rate_per_s = 1e9, .cumulative = 7, .cumulative_s = 3600};
    controller.emplace(Controller::Settings{Controller::Plant::real, "plc", {.max_age_s = 600}, {limits}},
                       valve, host);
    controller->exchange();
    controller->arm("Kim");
  }
  void wish(double value) {
    Sample sample;
    sample.origin = Origin::live;
    controller->offer({.fault = "", .wishes = {value}}, sample);
    controller->exchange();
  }

  testing::Scratch folder;
  testing::TestHost host;
  Valve valve;
  std::optional<Controller> controller;
};

TEST_F(ControllerTest, ARestartDoesNotRenewTheCumulativeLimit) {
  start();
  wish(100);
  ASSERT_EQ(valve.value, 55);
  start();
  wish(100);
  EXPECT_EQ(valve.value, 57);
}

TEST_F(ControllerTest, WritesNothingThatTheAuditLogCannotHold) {
  start();
  fs::remove(folder / "audit.jsonl");
  fs::create_symlink("/dev/full", folder / "audit.jsonl");
  wish(53);
  EXPECT_EQ(valve.value, 50);
  EXPECT_TRUE(host.raised.contains("audit"));
  fs::remove(folder / "audit.jsonl");
  controller->exchange();
  EXPECT_EQ(valve.value, 50) << "nor later";
  wish(52);
  EXPECT_EQ(valve.value, 52);
  EXPECT_TRUE(host.raised.empty());
}

TEST_F(ControllerTest, ASimulatedPlantRunsArmedOnSampleTime) {
  host.folder = folder / "nodes/plc";
  const Limits limits{.name = "air",
                      .max = 100,
                      .step = 5,
                      .rate_per_s = 1,
                      .cumulative = 100,
                      .cumulative_s = 1,
                      .dwell_s = 60};
  controller.emplace(
      Controller::Settings{Controller::Plant::simulated, "plc", {.max_age_s = HUGE_VAL}, {limits}}, valve,
      host);
  Sample sample;
  for (int second = 0; second < 300; second += 10) {
    sample.time_s = second;
    EXPECT_EQ(controller->offer({.fault = "", .wishes = {100}}, sample).applied[0], 55 + second / 60 * 5);
  }
  sample.time_s = 1000;
  EXPECT_EQ(controller->offer({.unfit = "live", .fault = "", .wishes = {100}}, sample).state,
            ControlState::holding);
  EXPECT_EQ(valve.value, 75);
}

}  // namespace
}  // namespace oreflow::core
