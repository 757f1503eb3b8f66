// Several predictors, searches over ranges, screening and hold-outs, through the program.
#include <fmt/core.h>

#include <nlohmann/json.hpp>
#include <random>

#include "learning/model.hpp"
#include "support/program.hpp"

namespace oreflow::testing {
namespace {

using nlohmann::json;
using ::testing::HasSubstr;

class Predictors : public ProgramTest {
 protected:
  // `ripple` needs a narrow kernel. `twin` is the same noise as `noise`, and nothing else tells either.
  Predictors() {
    std::mt19937 random(3);
    std::uniform_real_distribution<> draw(-1, 1);
    std::string table = "x,ripple,line,noise,twin\n";
    for (int row = 0; row < 160; ++row) {
      const double x = draw(random);
      table += fmt::format("{0},{1},{2},{3},{3}\n", x, 10 + std::sin(12 * x), 50 + 20 * x, draw(random));
    }
    write("rows.csv", table);
    write("many.yaml", R"(oreflow: 1
params: {input: rows.csv}
nodes:
  rows:   {type: source.table, uri: $input}
  ripple: {type: regress.svr, in: rows, prefix: ripple_}
  line:   {type: regress.ridge, in: rows, prefix: line_}
  noise:  {type: regress.ridge, in: rows, prefix: noise_}
  log:    {type: sink.table, in: [ripple, line, noise], path: out.csv}
learn:
  targets: {ripple: ripple, line: line, noise: noise}
  assays: [twin]
  hold_out: "5:3"
  search: {line.alpha: [1000, 0.001]}
  tune:
    iterations: 6
    population: 8
    ranges: {ripple.c: {log: [0.1, 100]}, ripple.gamma: {linear: [0.01, 30]}})");
  }

  json scores(const std::string& arguments) const {
    return json::parse(succeed("oreflow eval --json " + arguments));
  }
  void vary(const std::string& more) const { write("other.yaml", "oreflow: 1\ninclude: many.yaml\n" + more); }
};

TEST_F(Predictors, EachIsSearchedAndScoredOnItsOwnTarget) {
  json all = scores("many.yaml");
  EXPECT_EQ(all["rows"], 60);
  EXPECT_EQ(all["left_out"], json::object());
  EXPECT_EQ(all["r2"], all["targets"]["ripple"]["r2"]);
  EXPECT_GT(all["r2"], 0.95);
  EXPECT_DOUBLE_EQ(all["mse"], std::pow(all["rmse"].get<double>(), 2));
  EXPECT_EQ(all["targets"]["line"]["chosen"][0], "line.alpha=0.001");
  EXPECT_LT(all["targets"]["line"]["mape"], 0.01);
  EXPECT_LT(scores("many.yaml --set ripple.gamma=0.1")["r2"], 0.3);
  EXPECT_EQ(scores("many.yaml --target line")["rmse"], all["targets"]["line"]["rmse"]);
}

TEST_F(Predictors, NoTargetIsAFeatureOfAnother) {
  vary("learn: {assays: [], targets: {ripple: ripple, line: twin, noise: noise}}");
  EXPECT_LT(scores("other.yaml")["targets"]["noise"]["r2"], 0.1);
}

TEST_F(Predictors, AreOneModelWhateverTheThreadsAndStartNothingDownstream) {
  succeed(
      "oreflow train many.yaml --model one --threads 1 && oreflow train many.yaml --model four --threads 4");
  EXPECT_FALSE(std::filesystem::exists(folder_ / "out.csv"));
  write("new.csv", "x\n0.4\n");
  succeed("oreflow run many.yaml --input new.csv --model one");
  const std::string first = read("out.csv");
  EXPECT_NEAR(std::stod(csv_rows(first)[0].at("ripple_estimate")), 10 + std::sin(4.8), 0.2);
  EXPECT_NEAR(std::stod(csv_rows(first)[0].at("line_estimate")), 58, 0.01);
  succeed("oreflow run many.yaml --input new.csv --model four");
  EXPECT_EQ(read("out.csv"), first);

  write("some.csv", "x,line\n0.4,59\n0,51\n");
  EXPECT_NEAR(scores("many.yaml --input some.csv --model one --target line")["rmse"], 1, 0.01);
}

TEST_F(Predictors, SearchesAreComparedAndDrawn) {
  json all = scores("many.yaml --search swarm,sparrow,genetic --report report.html");
  EXPECT_EQ(all["rmse"], all["searches"]["swarm"]["rmse"]);
  for (const char* method : {"sparrow", "genetic", "swarm"}) {
    EXPECT_GT(all["searches"][method]["r2"], 0.95) << method;
    EXPECT_EQ(all["searches"][method]["curve"].size(), 7U);
  }
  EXPECT_THAT(read("report.html"), HasSubstr("Convergence"));
}

TEST_F(Predictors, BoxPlotsScreenTrainingRowsOnly) {
  std::string table = "x,line\n";
  for (int row = 0; row < 80; ++row) {
    const int x = row * 7 % 20;
    table += fmt::format("{},{}\n", x, 2 * x + (row == 10 ? 5000 : 0) + (row == 70 ? 300 : 0));
  }
  write("rows.csv", table);
  write("one.yaml", R"(oreflow: 1
nodes:
  rows: {type: source.table, uri: rows.csv}
  line: {type: regress.ridge, in: rows, alpha: 0.0001}
learn: {target: line, hold_out: "5:3", screen: 1.5})");
  json screened = scores("one.yaml");
  EXPECT_EQ(screened["screened"], json::array({1}));
  EXPECT_NEAR(screened["mae"], 300.0 / 30, 0.01);
}

TEST_F(Predictors, AChangedAlgorithmMakesEveryScoredRowUncertain) {
  succeed("oreflow train many.yaml --model model");
  EXPECT_EQ(scores("many.yaml --model model")["uncertain_rows"], 0);
  core::Model model = core::load_model(folder_ / "model");
  --model.nodes.at("ripple").version;
  core::save_model(model, folder_ / "model");
  EXPECT_EQ(scores("many.yaml --model model")["uncertain_rows"], 160);
}

TEST_F(Predictors, FaultsAreNamed) {
  const auto expect_refusal = [&](const std::string& more, const std::string& words) {
    vary(more);
    refuse("oreflow eval other.yaml", 2, words);
  };
  expect_refusal("nodes: {fourth: {type: regress.ridge, in: rows}}", "name a column for 'fourth'");
  expect_refusal("nodes: {best: {type: select.mrmr, in: rows}, line: {in: best}, noise: {in: best}}",
                 "cannot serve two predictors");
  expect_refusal("learn: {targets: {ripple: ripple, line: line, noise: absent}}", "no column 'absent'");
  expect_refusal("learn: {tune: {ranges: {ripple.c: {log: [0, 1]}}}}", "above 0");
  expect_refusal("learn: {tune: {ranges: {ripple.cc: {log: [1, 2]}}}}", "no number parameter");
  expect_refusal("learn: {tune: {ranges: {ripple.epsilon: {linear: [1, 20]}}}}", "within 0 to 10");
  expect_refusal("learn: {hold_out: 0.3}", "such as \"5:3\"");
  refuse("oreflow eval many.yaml --search sparow", 2, "did you mean 'sparrow'");
}

}  // namespace
}  // namespace oreflow::testing
