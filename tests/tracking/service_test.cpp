// Learning from history and models in service, through the program.
#include <fmt/chrono.h>

#include <nlohmann/json.hpp>

#include "history/history.hpp"
#include "service/desk.hpp"
#include "support/process.hpp"
#include "support/program.hpp"

namespace oreflow::testing {
namespace {

using nlohmann::json;
using ::testing::HasSubstr;

constexpr int kHourS = 3600;
constexpr int kLagS = 1200;
constexpr long kStartS = 1'700'000'000L / kHourS * kHourS;

std::string stamp(long time_s) { return fmt::format("{:%Y-%m-%dT%H:%M:%SZ}", fmt::gmtime(time_s)); }

// A feature that holds a level for each hour. The ash, sampled 20 minutes later, is 5 + 2 × that level.
class Recorded : public ProgramTest {
 protected:
  Recorded() {
    write("watch.yaml", R"(oreflow: 1
params: {input: rows.csv}
nodes:
  rows: {type: source.table, uri: $input}
  size: {type: filter.formula, in: rows, columns: {size: x}}
  log:  {type: sink.table, in: size, path: out.csv})");
    write("ash.yaml", R"(oreflow: 1
include: watch.yaml
nodes:
  model: {type: regress.ridge, in: size, alpha: 0.0001}
  log:   {in: model})");
    write_assays(0, 30, 0);
    run_hours(0, 30, "graph: watch.yaml");
  }

  static double level(int hour) { return hour * 7 % 11; }

  void write_assays(int first_hour, int end_hour, double offset) const {
    std::string sheet = "Time;Ash (%)\n";
    for (int hour = first_hour; hour < end_hour; ++hour)
      sheet +=
          fmt::format("{};{}\n", stamp(kStartS + (hour + 1L) * kHourS + kLagS), 5 + 2 * level(hour) + offset);
    write("lab.csv", sheet);
  }

  // Gives what the program says.
  std::string run_hours(int first_hour, int end_hour, const std::string& keys) const {
    std::string rows = "time,x\n";
    for (int time_s = first_hour * kHourS; time_s < end_hour * kHourS; time_s += 20)
      rows += fmt::format("{},{}\n", stamp(kStartS + time_s), level(time_s / kHourS));
    write("rows.csv", rows);
    write("plant.yaml",
          fmt::format("oreflow: 1\nlines: {{cell: {{assays: {{file: lab.csv, lag_s: {}}}, {}}}}}", kLagS,
                      keys));
    return succeed("oreflow run plant.yaml --state state 2>&1");
  }

  // The rows before it are those of the model's first window.
  double first_estimate() const {
    for (const auto& row : csv_rows(read("out.csv")))
      if (!row.at("estimate").empty()) return std::stod(row.at("estimate"));
    return NAN;
  }

  json learn(const std::string& command) const {
    return json::parse(succeed("oreflow " + command + " --input history:cell --state state --json"));
  }
  history::History history() const { return history::History(folder_ / "state/lines/cell"); }
};

TEST_F(Recorded, TrainsOnTheSheetWithTheLinesLag) {
  json scores = learn("train ash.yaml --model ash");
  EXPECT_EQ(scores["rows"], 30);
  EXPECT_LT(scores["rmse"], 0.01);
  EXPECT_GT(scores["rivals"]["last assay"]["rmse"], 5);
  EXPECT_GT(learn("eval ash.yaml --lag 0")["rmse"], 1);
  EXPECT_THAT(learn("eval ash.yaml --model ash")["warnings"].dump(), HasSubstr("flatter"));
  write_assays(10, 20, 3);
  EXPECT_NEAR(learn("eval ash.yaml --model ash --labels lab.csv")["mae"], 3, 0.01);
}

TEST_F(Recorded, RefusesOtherFeatureSettingsAndUnknownLines) {
  const std::string command = "oreflow train ash.yaml --model ash --state state --input history:";
  refuse(command + "cell --set 'size.columns={size: x+1}'", 2, "measured with size.columns = {size: x}");
  refuse(command + "cel", 2, "did you mean 'cell'");
  write_assays(30, 40, 0);
  run_hours(30, 40, "graph: watch.yaml, params: {size.columns: {size: x+1}}");
  EXPECT_EQ(learn("eval ash.yaml")["rows"], 30);
}

TEST_F(Recorded, LearnsClassesFromMarkedStretches) {
  for (int hour = 0; hour < 12; ++hour) {
    const double from_s = kStartS + hour * kHourS;
    history().save(
        history::Label{.period = {from_s, from_s + 600}, .state = level(hour) > 4 ? "coarse" : "fine"});
  }
  json scores = learn("eval ash.yaml --set model.type=classify.lda");
  EXPECT_EQ(scores["rows"], 12 * 30);
  EXPECT_GT(scores["accuracy"], 0.8);
  EXPECT_THAT(scores["method"], HasSubstr("by clip"));
  EXPECT_EQ(learn("eval ash.yaml --set model.type=classify.lda --target class")["rows"], 12 * 30);
  EXPECT_EQ(learn("eval ash.yaml")["target"], "ash");
}

TEST_F(Recorded, KeepsUpWithACorrectedSheet) {
  write("lab.csv", fmt::format("Time,Ash\n{},1\n{},2\n", stamp(kStartS + 10L * kHourS + kLagS),
                               stamp(kStartS + 12L * kHourS + kLagS)));
  run_hours(30, 31, "graph: watch.yaml");
  EXPECT_EQ(history().assays().size(), 29U);
}

TEST_F(Recorded, TracksAWindowedModelAndItsShadowAndCorrectsAfterARestart) {
  learn("train ash.yaml --model old");
  write_assays(0, 30, 3);
  learn("train ash.yaml --model new --labels lab.csv");
  write_assays(30, 40, 3);
  const std::string said = run_hours(30, 41, "graph: ash.yaml, model: old, shadow: new");
  double model_error = 0;
  double shadow_error = 1;
  ASSERT_EQ(
      std::sscanf(said.c_str() + said.rfind("'ash' on"),
                  "'ash' on 10 assays: RMSE %lf, last assay %*f, shadow %lf", &model_error, &shadow_error),
      2)
      << said;
  EXPECT_NEAR(model_error, 3, 0.15);
  EXPECT_LT(shadow_error, 0.15);
  EXPECT_THAT(said, HasSubstr("train it again"));
  EXPECT_NEAR(first_estimate(), 5 + 2 * level(30), 0.01);

  run_hours(41, 43, "graph: ash.yaml, model: old");
  EXPECT_NEAR(first_estimate(), 8 + 2 * level(41), 0.15);

  // The history now has only the means that the model read, from its first full window on.
  write_assays(31, 40, 3);
  json later = learn("eval ash.yaml --model new --labels lab.csv");
  EXPECT_EQ(later["rows"], 9);
  EXPECT_LT(later["rmse"], 0.15);
}

TEST_F(Recorded, AShadowMustReadTheSameFeatures) {
  learn("train ash.yaml --model old");
  write("both.csv", "x,ash\n1,1\n2,3\n3,2\n5,5\n7,6\n8,9\n");
  succeed(
      "oreflow train ash.yaml --input both.csv --target ash --model odd --set 'size.columns={size: x+1}'");
  write("plant.yaml", "oreflow: 1\nlines: {cell: {graph: ash.yaml, model: old, shadow: odd}}");
  refuse("oreflow check plant.yaml", 2, "shadow: the model learned with size.columns = {size: x+1}");
}

using Live = ProgramTest;

TEST_F(Live, NewAssaysCorrectTheLineAndRaiseAndClearAlarms) {
  write("ash.yaml", R"(oreflow: 1
params: {input: "sim:froth?states=reagent&clips=15&frames=2&width=96&height=64&size=16"}
nodes:
  camera: {type: source.frames, uri: $input}
  colour: {type: features.colour, in: camera}
  model:  {type: regress.ridge, in: colour, alpha: 1e6}
learn: {target: ash})");
  succeed(
      "oreflow train ash.yaml --model ash && oreflow train ash.yaml --model other --set "
      "model.type=regress.knn");
  write("plant.yaml", R"(oreflow: 1
lines:
  cell:
    graph: ash.yaml
    params: {input: "sim:froth?live&fps=5&width=96&height=64&size=16"}
    model: ash
    shadow: other
    assays: {file: lab.csv, max_bias: 1000})");
  Process plant(folder_ / "", "oreflow run plant.yaml --state state");
  const core::StateFolder state(folder_ / "state");
  const auto ask = [&](const char* what) { return core::ask_line(state, "cell", {{"ask", what}}); };
  const auto latest = [&] { return ask("model")["targets"][0]["latest"]["model"]; };
  ASSERT_TRUE(eventually([&] {
    try {
      return !latest().is_null();
    } catch (const std::runtime_error&) {
      return false;
    }
  })) << plant.output();
  EXPECT_THAT(ask("status")["alarms"].dump(), HasSubstr("tracking/assays"));

  const double usual = latest()["value"];  // so stiff a model always says the mean
  const auto sample = [&](int count, double value) {
    std::string sheet = "start,end,ash\n";
    for (long i = 0, from_s = std::time(nullptr) + 1; i < count; ++i, from_s += 2)
      sheet += fmt::format("{},{},{}\n", stamp(from_s), stamp(from_s + 2), value);
    write("lab.csv", sheet);
  };
  ASSERT_TRUE(eventually([&] {
    json target = ask("model")["targets"][0];
    if (target["waiting"] == 0 && target["matched"] < 3) sample(3, usual + 50);
    return target["matched"] >= 3;
  }));
  json target = ask("model")["targets"][0];
  EXPECT_NEAR(target["bias"], 50, 0.1);
  EXPECT_NEAR(target["scores"]["model"]["rmse"], 50, 0.1);
  EXPECT_NEAR(target["scores"]["shadow"]["rmse"], 50, 10);
  EXPECT_TRUE(eventually(
      [&] { return std::abs(ask("status")["columns"][0]["value"].get<double>() - usual - 50) < 0.1; }));
  EXPECT_NEAR(latest()["value"], usual, 0.1);
  const std::string alarms = ask("status")["alarms"].dump();
  EXPECT_THAT(alarms, HasSubstr("tracking/drift-ash"));
  EXPECT_THAT(alarms, ::testing::Not(HasSubstr("tracking/assays")));

  history::History history(state.line("cell"));
  for (history::Assay& assay : history.assays()) {
    assay.value = usual;
    history.save(assay);
  }
  EXPECT_NEAR(ask("model")["targets"][0]["bias"], 0, 0.1);
  EXPECT_EQ(ask("status")["alarms"], json::array());
  EXPECT_EQ(plant.stop(), 0);
}

}  // namespace
}  // namespace oreflow::testing
