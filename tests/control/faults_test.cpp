// Each fault with the real program, over real sockets. The PLC's own record of writes is the judge.
#include "rig.hpp"

namespace oreflow::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

constexpr int kAir = 0;  // in tenths
constexpr int kHeartbeat = 10;

// The "model" wishes for 20 times the simulator's `mobility`, which the test sets; at 0 it gives NaN.
class Faults : public Rig {
 protected:
  void SetUp() override {
    write_graph(fmt::format(R"(
  health: {{type: filter.health, in: camera}}
  dial: {{type: side.modbus, host: 127.0.0.1, port: {}, timeout_s: 20, poll_s: 0.1, max_age_s: 30,
         tags: {{dial: holding 300 float32}}}}
  model: {{type: filter.formula, in: [health.measures, dial], columns: {{air: 20 * dial * dial / dial}}}}
  plc:
    type: actuator.modbus
    in: model
    host: 127.0.0.1
    port: {}
    timeout_s: 20
    poll_s: 0.1
    confirm_s: 0.2
    long_hold_s: 1
    permissive: coil 0
    heartbeat: holding 10 uint16
    heartbeat_s: 0.1
    healthy: holding 11 uint16
    setpoints:
      air: {{register: holding 0 int16 scale=0.1, min: 10, max: 30, step: 4, dwell_s: 0.1}}
  table: {{type: sink.table, in: [plc, dial], path: rows.csv}}
)",
                            simulator_port, plc_port));
    start_simulator();
    start_plc(200);
  }

  void start_armed() {
    start_line();
    ASSERT_TRUE(line->eventually_says("not armed since the line started"));
    arm();
  }
  void arm() {
    ASSERT_TRUE(eventually(
        [&] { return !writes_to(kHeartbeat).empty() && shell("oreflow arm --state state").status == 0; }));
    ASSERT_TRUE(shows("armed"));
  }

  std::vector<std::map<std::string, std::string>> rows() const {
    if (!std::filesystem::exists(folder_ / "rows.csv")) return {};
    const std::string text = read("rows.csv");
    return csv_rows(text.substr(0, text.rfind('\n') + 1));
  }
  // Whether a row from now on has that in one of the columns.
  bool shows(const ::testing::Matcher<std::string>& text, const std::string& column = "control_state") const {
    const std::size_t before = rows().size();
    return eventually([&] {
      const auto all = rows();
      return all.size() > before && ::testing::Value(all.back().at(column), text);
    });
  }
  void wish(double air) {
    set(simulator_port, "holding 300 float32", air / 20);
    ASSERT_TRUE(shows(fmt::format("{}", air / 20), "dial"));
  }
  // Time enough for a write, as measured by the program's own progress.
  void give_it_time() const {
    const std::size_t beats = writes_to(kHeartbeat).size();
    const std::size_t frames = rows().size();
    ASSERT_TRUE(
        eventually([&] { return writes_to(kHeartbeat).size() >= beats + 4 && rows().size() >= frames + 2; }));
  }
  bool reaches(double air) const {
    return eventually([&] { return get(plc_port, "holding 0 int16 scale=0.1") == air; });
  }
  bool is_healthy(bool healthy) const {
    return eventually([&] { return (get(plc_port, "holding 11 uint16") == 1) == healthy; });
  }
  std::string audit() const { return read("state/lines/cell/audit.jsonl"); }
};

TEST_F(Faults, AdvisesThenStepsToTheLimitThenIsSuspendedAndDisarmed) {
  start_line();
  wish(50);
  give_it_time();
  EXPECT_THAT(writes_to(kAir), IsEmpty());
  EXPECT_EQ(rows().back().at("air_advised"), "30");
  arm();
  ASSERT_TRUE(reaches(30) && is_healthy(true));
  EXPECT_THAT(writes_to(kAir), ElementsAre(240, 280, 300));

  set(plc_port, "coil 0", 0);
  ASSERT_TRUE(shows("suspended"));
  wish(15);
  give_it_time();
  EXPECT_THAT(succeed("oreflow disarm --state state"), HasSubstr("cell/plc: advising"));
  set(plc_port, "coil 0", 1);
  give_it_time();
  EXPECT_EQ(writes_to(kAir).size(), 3);
  EXPECT_TRUE(is_healthy(false));
  line->stop();
  for (const char* words :
       {"air not set to 50: not armed", "armed by ", "setting air from 20 to 24: step limit",
        "air reads back as 30", "air not set to 15: the permissive is off", "disarmed by "})
    EXPECT_THAT(audit(), HasSubstr(words));
}

TEST_F(Faults, PlcGoneAndBack) {
  start_armed();
  plc.reset();
  ASSERT_TRUE(shows(HasSubstr("no connection"), "control_reason"));
  wish(30);
  EXPECT_EQ(rows().back().at("air_applied"), "");
  wish(17.5);
  start_plc(200);
  ASSERT_TRUE(reaches(17.5));
  EXPECT_THAT(writes_to(kAir), ElementsAre(175));

  plc.reset();
  start_plc(120);
  ASSERT_TRUE(shows("advising")) << "it came back with another value";
  give_it_time();
  EXPECT_THAT(writes_to(kAir), IsEmpty());
}

TEST_F(Faults, PlcHangsAndWakes) {
  start_line("--set plc.timeout_s=1");
  arm();
  plc->signal(SIGSTOP);
  ASSERT_TRUE(line->eventually_says("timed out"));
  wish(30);
  wish(20);
  plc->signal(SIGCONT);
  ASSERT_TRUE(shows("armed"));
  give_it_time();
  EXPECT_THAT(writes_to(kAir), IsEmpty());
}

TEST_F(Faults, WriteRefused) {
  start_armed();
  set(plc_port, "holding 90 uint16", 1);
  wish(25);
  ASSERT_TRUE(line->eventually_says("control only advises: write refused"));
  set(plc_port, "holding 90 uint16", 0);
  give_it_time();
  EXPECT_THAT(writes_to(kAir), IsEmpty());
  EXPECT_TRUE(is_healthy(false));
}

TEST_F(Faults, ReadBackDisagrees) {
  start_armed();
  set(plc_port, "holding 90 uint16", 2);
  wish(30);
  ASSERT_TRUE(line->eventually_says("read-back disagrees: air was written as 24 and reads 20"));
  give_it_time();
  EXPECT_THAT(writes_to(kAir), ElementsAre(240));
  EXPECT_EQ(rows().back().at("air_applied"), "20");
}

TEST_F(Faults, OperatorOverride) {
  start_armed();
  succeed(fmt::format("mbpoll -0 -a 2 -o 10 -p {} -r 0 127.0.0.1 130", plc_port));
  ASSERT_TRUE(line->eventually_says("operator override: air went from 20 to 13"));
  give_it_time();
  EXPECT_THAT(writes_to(kAir), IsEmpty());
  arm();
  ASSERT_TRUE(reaches(20));
  EXPECT_THAT(writes_to(kAir), ElementsAre(170, 200));
}

TEST_F(Faults, CameraFrozenThenGone) {
  start_armed();
  ASSERT_TRUE(is_healthy(true));
  set(simulator_port, "coil 12", 1);
  ASSERT_TRUE(line->eventually_says("control is holding: bad input: frozen picture"));
  wish(22.5);
  give_it_time();
  EXPECT_THAT(writes_to(kAir), IsEmpty());
  EXPECT_TRUE(is_healthy(false));
  set(simulator_port, "coil 12", 0);
  ASSERT_TRUE(reaches(22.5) && is_healthy(true));

  simulator.reset();
  EXPECT_TRUE(is_healthy(false));
  EXPECT_THAT(writes_to(kAir), ElementsAre(225));
}

TEST_F(Faults, NanFromTheModel) {
  start_armed();
  set(simulator_port, "holding 300 float32", 0);
  ASSERT_TRUE(shows(HasSubstr("uncertain input"), "control_reason"));
  EXPECT_TRUE(is_healthy(false));
  EXPECT_THAT(writes_to(kAir), IsEmpty());
  wish(22.5);
  EXPECT_TRUE(reaches(22.5));
}

TEST_F(Faults, KilledAndRestartedUnderAnEnableBit) {
  const std::string options = "--set 'plc.enable=coil 1'";
  start_line(options);
  wish(22.5);
  EXPECT_TRUE(eventually(
      [&] { return shell("oreflow arm --state state").err.find("enable bit is off") != std::string::npos; }));
  set(plc_port, "coil 1", 1);
  ASSERT_TRUE(reaches(22.5));
  line->stop(SIGKILL);

  start_line(options);
  ASSERT_TRUE(line->eventually_says("not armed since the line started"));
  wish(25);
  give_it_time();
  EXPECT_THAT(writes_to(kAir), ElementsAre(225));
  EXPECT_TRUE(is_healthy(false));
  set(plc_port, "coil 1", 0);
  give_it_time();
  set(plc_port, "coil 1", 1);
  ASSERT_TRUE(reaches(25) && is_healthy(true));
  EXPECT_EQ(line->stop(), 0);
  EXPECT_EQ(get(plc_port, "holding 11 uint16"), 0);
}

TEST_F(Faults, TwoWritersAreRefused) {
  refuse("oreflow check cell.yaml --set 'plc.healthy=holding 0 uint16'", 2, "two values are written to");
  refuse(
      "sed 's/^name: cell/name: twin/; s/rows.csv/twin.csv/; s/host: 127.0.0.1$/host: localhost/' cell.yaml "
      ">twin.yaml\n"
      "oreflow run cell.yaml twin.yaml",
      2, "holding 0");
  start_line();
  ASSERT_TRUE(line->eventually_says("not armed"));
  refuse("timeout 80 oreflow run twin.yaml --state elsewhere", 1, "another line or process writes");
}

TEST_F(Faults, NeitherAReplayNorASimulatorReachesThePlant) {
  write(
      "record.yaml",
      "oreflow: 1\nnodes:\n  camera: {type: source.frames, uri: 'sim:froth?frames=6&width=200&height=150'}\n"
      "  film: {type: sink.overlay, in: camera, path: film.mkv}\n");
  succeed("oreflow run record.yaml");
  for (const char* input : {"film.mkv?live&fps=3", "sim:froth?live&fps=3&width=200&height=150"}) {
    set(plc_port, "coil 1", 0);
    start_line(
        fmt::format("--input '{}' --set 'plc.enable=coil 1' --set 'model.columns={{air: 25}}' "
                    "--set model.in=health.measures",
                    input));
    ASSERT_TRUE(shows("advising")) << input;
    set(plc_port, "coil 1", 1);
    EXPECT_TRUE(eventually([&] {
      return shell("oreflow arm --state state").err.find("only a live source") != std::string::npos;
    }));
    for (int i = 0; i < 3; ++i) EXPECT_TRUE(shows(::testing::_));
    line->stop();
  }
  succeed("oreflow run cell.yaml --input film.mkv --set 'model.columns={air: 25}'");
  EXPECT_THAT(plc->output(), ::testing::Not(HasSubstr("write")));
}

TEST_F(Faults, AnOptimizerMustHearItsActuator) {
  write("deaf.yaml", "oreflow: 1\ninclude: froth-velocity\nnodes: {pi: {feedback: null}}\n");
  refuse("oreflow check deaf.yaml", 2, "'pi' needs its actuator in its 'feedback:'");
}

TEST_F(Faults, LimitsAreMandatoryAndMustFit) {
  const auto refuse_setpoint = [&](const std::string& entry, const std::string& words) {
    refuse("oreflow check cell.yaml --set 'plc.setpoints={air: {" + entry + "}}'", 2, words);
  };
  refuse_setpoint("register: holding 0 int16, min: 0", "absolute limits are mandatory");
  refuse_setpoint("register: holding 0 int16, min: 0, max: 40000", "do not fit");
  refuse_setpoint("register: holding 0 int16, min: 0, max: 5", "could never move");
  refuse_setpoint("register: holding 0, min: 0, max: 50", "the register's type");
  refuse_setpoint("register: coil 0, min: 0, max: 1", "is a holding register");
  refuse_setpoint("register: holding 0 int16, min: 0, max: 50, dwel_s: 1", "did you mean 'dwell_s'");
}

}  // namespace
}  // namespace oreflow::testing
