// The program with a plant file, watched through its control sockets.
#include <nlohmann/json.hpp>

#include "service/desk.hpp"
#include "support/process.hpp"
#include "support/program.hpp"

namespace oreflow::testing {
namespace {

namespace fs = std::filesystem;
using Json = nlohmann::json;
using ::testing::AllOf;
using ::testing::HasSubstr;

const std::string kPlugins = "OREFLOW_PLUGIN_PATH=" TROUBLE_DIRECTORY " ";

class Plant : public ProgramTest {
 protected:
  Plant() {
    write("cell.yaml", R"(oreflow: 1
params: {value: 1, output: "-"}
nodes:
  ticks: {type: test.ticker, value: $value}
  maker: {type: test.trouble, in: ticks}
  table: {type: sink.table, in: [ticks, maker], path: $output}
)");
  }

  void lines(const std::string& yaml) const {
    write("plant.yaml", "oreflow: 1\ndefaults: {graph: cell.yaml}\nlines: " + yaml);
  }
  void start(const std::string& yaml) {
    lines(yaml);
    run_.emplace(folder_.path(), kPlugins + "oreflow run plant.yaml --threads 2");
  }
  void reload(const std::string& yaml, const std::string& closing_words = "reload done") {
    const std::size_t earlier = run_->output().size();
    lines(yaml);
    run_->signal(SIGHUP);
    ASSERT_TRUE(eventually([&] { return run_->output().find(closing_words, earlier) != std::string::npos; }))
        << run_->output();
  }

  Json ask(const std::string& line, const Json& request) const {
    return core::ask_line(core::StateFolder(folder_ / ".state/oreflow"), line, request);
  }
  // The first status that fits.
  Json await(const std::string& line, const std::function<bool(const Json&)>& fits) const {
    Json status;
    EXPECT_TRUE(eventually([&] {
      try {
        return fits(status = ask(line, {{"ask", "status"}}));
      } catch (const std::runtime_error&) {
        return false;
      }
    })) << line
        << status << run_->output();
    return status;
  }
  Json running(const std::string& line, int samples = 5) const {
    return await(line, [&](const Json& status) {
      return status["state"] == "running" && status["samples"] >= samples;
    });
  }
  Json alarmed(const std::string& line, const std::string& alarm) const {
    return await(line, [&](const Json& status) { return !named(status["alarms"], alarm).is_null(); });
  }
  static Json named(const Json& list, const std::string& name) {
    for (const Json& item : list)
      if (item["name"] == name) return item;
    return {};
  }
  // That the line has gone on in one life, since it had that status.
  void undisturbed(const Json& before) const {
    const Json now = ask(before["name"], {{"ask", "status"}});
    EXPECT_GE(now["samples"], before["samples"]);
    EXPECT_EQ(running(before["name"], now["samples"].get<int>() + 10)["restarts"], 0);
  }

  std::optional<Process> run_;
};

TEST_F(Plant, RunsEachLineWithItsParametersAndShowsThem) {
  start("{a: {params: {value: 3, output: $line.csv}}, 'b/ö': {own_process: true, params: {ticks.value: 4}}}");
  const Json a = running("a");
  const Json b = running("b/ö");
  EXPECT_EQ(named(a["columns"], "twice")["value"], 6);
  EXPECT_EQ(named(b["columns"], "twice")["value"], 8);
  EXPECT_EQ(a["pid"], run_->pid());
  EXPECT_NE(b["pid"], run_->pid());
  EXPECT_GT(a["rate_hz"], 0);
  EXPECT_GE(a["latency_p99_s"], a["latency_p50_s"]);
  EXPECT_THAT(succeed("oreflow top"),
              AllOf(HasSubstr("b/ö"), HasSubstr("running"), HasSubstr("test.trouble")));
  refuse("oreflow top aa", 1, "did you mean 'a'");
  refuse(kPlugins + "oreflow run plant.yaml", 1, "already runs in another process");
  for (const char* path : {".state/oreflow/lines/a", ".state/oreflow/lines/a/control.sock"})
    EXPECT_EQ(fs::status(folder_ / path).permissions() & fs::perms::others_all, fs::perms::none) << path;

  EXPECT_EQ(run_->stop(), 0) << run_->output();
  EXPECT_THAT(run_->output(), HasSubstr("a: " + std::to_string(csv_rows(read("a.csv")).size()) + " samples"));
  EXPECT_NE(kill(b["pid"], 0), 0) << "the child has gone too";
}

TEST_F(Plant, ReloadsOnlyWhatChanged) {
  start("{same: {}, changed: {}, apart: {own_process: true}, gone: {}}");
  const Json same = running("same", 50);
  running("apart");
  reload(
      "{same: {}, changed: {params: {value: 5}}, apart: {own_process: true, params: {value: 6}}, new: {}}");
  EXPECT_EQ(named(running("changed")["columns"], "value")["value"], 5);
  EXPECT_EQ(named(running("apart")["columns"], "value")["value"], 6);
  running("new");
  EXPECT_THROW(ask("gone", {{"ask", "status"}}), std::runtime_error);
  undisturbed(same);
  EXPECT_THAT(run_->output(), ::testing::Not(HasSubstr("same: reloaded")));
  EXPECT_EQ(run_->stop(), 0) << run_->output();
}

TEST_F(Plant, AReloadNoticesAShadowThatWasTrainedAgainInPlace) {
  write("ash.yaml", R"(oreflow: 1
params: {input: "sim:froth?states=reagent&clips=15&frames=2&width=96&height=64&size=16"}
nodes:
  camera: {type: source.frames, uri: $input}
  colour: {type: features.colour, in: camera}
  model:  {type: regress.ridge, in: colour, alpha: 1}
learn: {target: ash})");
  succeed("oreflow train ash.yaml --model ash && cp -r ash other");
  const std::string yaml =
      "{a: {graph: ash.yaml, model: ash, shadow: other, params: {input: "
      "'sim:froth?live&fps=5&width=96&height=64&size=16'}}}";
  start(yaml);
  running("a", 1);
  reload(yaml);
  EXPECT_THAT(run_->output(), ::testing::Not(HasSubstr("a: reloaded")));
  succeed("oreflow train ash.yaml --model other --set model.alpha=100");
  reload(yaml);
  EXPECT_THAT(run_->output(), HasSubstr("a: reloaded"));
}

TEST_F(Plant, KeepsTheOldLineWhenTheNewOneIsWrong) {
  start("{typo: {}, unstartable: {}, apart: {own_process: true}, fine: {}}");
  const Json typo = running("typo", 20);
  running("apart");
  reload(
      "{typo: {params: {valeu: 2}}, unstartable: {params: {value: 2, maker.starts: false}},"
      " apart: {own_process: true, params: {value: 2, maker.starts: false}}, fine: {params: {value: 2}}}");
  EXPECT_THAT(named(alarmed("typo", "line/reload")["alarms"], "line/reload")["message"].get<std::string>(),
              AllOf(HasSubstr("plant.yaml:3:"), HasSubstr("did you mean 'value'")));
  undisturbed(typo);
  for (const char* line : {"unstartable", "apart"}) {
    alarmed(line, "line/reload");
    EXPECT_EQ(named(running(line)["columns"], "value")["value"], 1) << line;
  }
  EXPECT_EQ(named(running("fine")["columns"], "value")["value"], 2);

  reload("{typo: [", "nothing was reloaded");
  reload("{typo: {params: {output: x.csv}}, fine: {own_process: true, params: {output: x.csv}}}",
         "both write x.csv");
  undisturbed(typo);
  reload("{typo: {}}");
  EXPECT_EQ(running("typo")["alarms"], Json::array());
}

TEST_F(Plant, RestartsAFailedLineAndLeavesTheOthersAlone) {
  write("late.no_start", "");
  start("{calm: {}, failing: {}, crashing: {own_process: true}, late: {}}");
  const Json calm = running("calm");
  const Json crashing = running("crashing");
  write("failing.fail", "");
  write("crashing.crash", "");
  for (const auto& [line, cause] : std::map<std::string, std::string>{
           {"failing", "the disk is full"}, {"crashing", "signal 9"}, {"late", "cannot start"}})
    EXPECT_THAT(named(alarmed(line, "line/down")["alarms"], "line/down")["message"].get<std::string>(),
                HasSubstr(cause));
  EXPECT_TRUE(run_->eventually_says("failing: maker: the disk is full; it restarts in 2 s"));
  succeed("rm failing.fail crashing.crash late.no_start; echo broken > cell.yaml");
  for (const char* line : {"failing", "crashing", "late"})
    EXPECT_GE(await(line,
                    [](const Json& status) {
                      return status["samples"] > 0 && status["alarms"].empty();
                    })["restarts"],
              1);
  EXPECT_NE(running("crashing")["pid"], crashing["pid"]);
  undisturbed(calm);
  EXPECT_EQ(run_->stop(), 0) << run_->output();
}

TEST_F(Plant, NamesAStuckNodeAndStartsItsLineAnew) {
  start("{calm: {}, here: {stuck_after_s: 1.5}, apart: {stuck_after_s: 1.5, own_process: true}}");
  const Json calm = running("calm");
  for (const std::string line : {"here", "apart"}) {
    running(line);
    write(line + ".hang", "");
  }
  for (const std::string line : {"here", "apart"}) {
    EXPECT_TRUE(run_->eventually_says(line + ": alarm line/stuck: maker has not returned"));
    await(line, [](const Json& status) { return status["restarts"] >= 1; });
  }
  undisturbed(calm);
  succeed("rm *.hang");
  running("here");
  const Json apart = running("apart");

  kill(apart["pid"], SIGSTOP);
  await("apart", [&](const Json& status) { return status["samples"] > 0 && status["pid"] != apart["pid"]; });
  write("calm.hang", "");
  await("calm", [](const Json& status) { return status["age_s"] > 0.5; });
  EXPECT_EQ(run_->stop(), 1);
  EXPECT_THAT(run_->output(), HasSubstr("calm: maker: did not return in time"));
}

TEST_F(Plant, AChildEndsWithItsParent) {
  start("{apart: {own_process: true}}");
  const std::string stat = "/proc/" + running("apart")["pid"].dump() + "/cmdline";
  run_->stop(SIGKILL);
  EXPECT_TRUE(eventually([&] { return shell("test -n \"$(tr -d '\\0' <" + stat + ")\"").status != 0; }));
}

TEST_F(Plant, AlarmsAreAcknowledgedInTheCallersOwnName) {
  start("{here: {}, apart: {own_process: true}}");
  const std::string me = succeed("id -un | tr -d '\\n'");
  for (const std::string line : {"here", "apart"}) {
    write(line + ".alarm", "");
    alarmed(line, "maker/level");
    ask(line, {{"ask", "acknowledge"}, {"alarm", "maker/level"}, {"who", "someone else"}});
    EXPECT_EQ(named(running(line)["alarms"], "maker/level")["acknowledged_by"], me);
    EXPECT_THROW(ask(line, {{"ask", "acknowledge"}, {"alarm", "none"}}), std::runtime_error);
    EXPECT_THROW(ask(line, {{"ask", 7}}), std::runtime_error);
  }
}

TEST_F(Plant, AnAlarmThatEndsWithItsLineIsNotSaidToHaveCleared) {
  write("a.alarm", "");
  start("{a: {}}");
  alarmed("a", "maker/level");
  EXPECT_EQ(run_->stop(), 0);
  EXPECT_THAT(run_->output(), AllOf(HasSubstr("maker/level was still active when the line stopped"),
                                    ::testing::Not(HasSubstr("has cleared"))));
}

TEST_F(Plant, PublishesWhatOnlyAnAlarmReads) {
  write("watched.yaml", R"(oreflow: 1
include: cell.yaml
nodes:
  mean: {type: filter.window, in: maker, samples: 2}
  high: {type: alarm.limit, in: maker, column: twice, high: 99}
  table: {in: mean}
)");
  start("{a: {graph: watched.yaml}}");
  const Json columns = running("a")["columns"];
  EXPECT_EQ(named(columns, "twice")["node"], "mean");
  EXPECT_EQ(named(columns, "maker.twice")["value"], 2);
  EXPECT_EQ(run_->stop(), 0);
  EXPECT_EQ(csv_rows(succeed("oreflow export a")).at(0).at("maker.twice"), "2");
}

TEST_F(Plant, AFollowerHearsALineAgainAfterItsReload) {
  write("follower.yaml", R"(oreflow: 1
nodes:
  ticks: {type: test.ticker}
  other: {type: side.line, line: a, from: maker, columns: [twice], max_age_s: 30}
)");
  start("{a: {}, b: {graph: follower.yaml}}");
  const Json before =
      await("b", [](const Json& status) { return named(status["columns"], "twice")["value"] == 2; });
  reload("{a: {params: {value: 4}}, b: {graph: follower.yaml}}");
  await("b", [](const Json& status) { return named(status["columns"], "twice")["value"] == 8; });
  undisturbed(before);
}

TEST_F(Plant, ASiteFileOverridesThePlantFile) {
  write("a.site.yaml", "oreflow: 1\nparams: {value: 9}\n");
  start("{a: {params: {value: 2}}}");
  EXPECT_EQ(named(running("a")["columns"], "value")["value"], 9);
}

TEST_F(Plant, CheckNamesEveryFaultWithItsPlace) {
  write("apart.crash_in_check", "");
  lines(
      "\n  a: {grpah: x}\n  b: {graph: nowhere}\n  c: {graph: grade, model: none}\n  apart: {own_process: "
      "true}\n");
  const Outcome outcome = shell(kPlugins + "oreflow check plant.yaml");
  EXPECT_EQ(outcome.status, 2);
  EXPECT_THAT(outcome.err,
              AllOf(HasSubstr("plant.yaml:4:7: error: unknown key 'grpah' (did you mean 'graph'?)"),
                    HasSubstr("plant.yaml:5:14: error: no file or shipped graph is named 'nowhere'"),
                    HasSubstr("line 'c': "),
                    HasSubstr("line 'apart' could not be checked: its process was ended by signal 9")));
  refuse("oreflow check plant.yaml monitor", 2, "a plant file goes alone");
  lines("{a: {params: {input: sim:froth?live}}}");
  refuse("oreflow check plant.yaml", 2, "put quotes around a value with a '?'");
  write("plant.yaml", "oreflow: 1\nLines: {a: {graph: monitor}}");
  refuse("oreflow check plant.yaml", 2, "did you mean 'lines'");
  lines("{}");
  refuse("oreflow check plant.yaml", 2, "expected lines by name");
}

}  // namespace
}  // namespace oreflow::testing
