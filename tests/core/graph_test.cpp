#include <fmt/core.h>

#include <random>

#include "core/fixture.hpp"

namespace oreflow::testing {
namespace {

using ::testing::AllOf;
using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

class Check : public GraphTest {
 protected:
  std::string setting(const std::string& node, const std::string& param, std::size_t line = 0) const {
    const core::Graph& graph = plant_.lines.at(line);
    for (const ParamBase* declared :
         std::ranges::find(graph.nodes, node, &core::GraphNode::name)->node->declared_params())
      if (declared->info().name == param) return declared->setting().flow_text();
    throw std::logic_error("no such parameter");
  }
};

TEST_F(Check, GivesEveryErrorAtOnceWithItsPlaceAndASuggestion) {
  EXPECT_THAT(
      check({R"(
  src: {type: test.count}
  a: {type: test.mop, in: src}
  b: {type: test.map, in: src, gian: 2}
  c: {type: test.map, in: src, gain: 101}
  d: {type: test.map, in: scr}
  e: {type: test.map, in: src.token}
  f: {type: test.pick, in: g, column: G}
  g: {type: test.map, in: src, gain: 2, gain: 3}
  h: {type: test.pick, in: src}
  i: {type: test.map, in: a})"}),
      ElementsAre(
          "line0.yaml:4:13: unknown node type 'test.mop' (did you mean 'test.map'?)",
          "line0.yaml:5:32: unknown parameter 'gian' for test.map (did you mean 'gain'?)",
          "line0.yaml:6:38: gain: 101 is out of range (use 1 to 100)",
          "line0.yaml:7:27: unknown node 'scr' (did you mean 'src'?)",
          HasSubstr(
              "8:27: mismatched ports: 'src.token' gives test.token/1, but test.map takes oreflow.record/1"),
          "line0.yaml:9:39: column: unknown column 'G' (did you mean 'g'?)",
          HasSubstr("10:41: duplicate key 'gain'"), HasSubstr("11:3: column: a value is required")));
}

TEST_F(Check, NamesTheNodesOfACycle) {
  EXPECT_THAT(check({R"(
  src: {type: test.count}
  a: {type: test.map, in: [src, c]}
  b: {type: test.map, in: a}
  c: {type: test.map, in: b})"}),
              ElementsAre(AllOf(HasSubstr("5:27: cycle: a -> b -> c -> a"), HasSubstr("feedback"))));
}

TEST_F(Check, WantsExactlyOneSource) {
  EXPECT_THAT(check({" {}"}), ElementsAre(HasSubstr("no source")));
  EXPECT_THAT(check({" {a: {type: test.count}, b: {type: test.count}}"}),
              ElementsAre(HasSubstr("one source drives a line")));
}

TEST_F(Check, ReadsScalarsStrictly) {
  EXPECT_THAT(check({" {a: {type: test.count, live: no}}"}),
              ElementsAre(HasSubstr("expected true or false")));
  EXPECT_THAT(check({" {a: {type: test.count, samples: 2.5}}"}), ElementsAre(HasSubstr("whole number")));
  EXPECT_THAT(check({" {a: {type: test.count, period_s: '1,5'}}"}), ElementsAre(HasSubstr("decimal point")));
  EXPECT_EQ(run({" {a: {type: test.count, samples: 010}}"}).samples, 10);
}

TEST_F(Check, TellsTwoColumnsOfOneNameApartByPrefix) {
  const std::string graph = R"(
  src: {type: test.count}
  a: {type: test.add_feedback, in: src}
  b: {type: test.add_feedback, in: src}
  out: {type: test.pick, in: [a, b], column: b_sum})";
  EXPECT_THAT(check({graph}), ElementsAre(HasSubstr("gets the column 'sum' twice")));
  EXPECT_THAT(check({graph}, {"b.prefix=b_"}), IsEmpty());
}

const std::string kWithParams = R"(oreflow: 1
params:
  size: {default: 3, help: how many}
  folder: out
  file: ${folder}/$line-$$.csv
nodes:
  src: {type: test.count, samples: $size}
  a: &base {type: test.map, in: src, gain: 7}
  b: {<<: *base, gain: 8}
  out: {type: test.collect, in: a, path: $file})";

TEST_F(Check, FillsInParametersAndMerges) {
  ASSERT_THAT(check({kWithParams, kWithParams}, {"size=5", "line1:folder=$x", "a.gain=9"}), IsEmpty());
  EXPECT_EQ(setting("src", "samples"), "5");
  EXPECT_EQ(setting("out", "path"), "out/line0-$.csv");
  EXPECT_EQ(setting("out", "path", 1), "$x/line1-$.csv");
  EXPECT_EQ(setting("a", "gain"), "9");
  EXPECT_EQ(setting("b", "gain"), "8");
}

TEST_F(Check, BlamesTheOptionForAWrongOption) {
  EXPECT_THAT(check({kWithParams}, {"size=many"}),
              ElementsAre(HasSubstr("--set size: samples: expected a whole number")));
  EXPECT_THAT(check({kWithParams}, {"sise=1"}), ElementsAre(HasSubstr("did you mean 'size'")));
  EXPECT_THAT(check({kWithParams}, {"a.gian=1"}), ElementsAre(HasSubstr("did you mean 'gain'")));
}

TEST_F(Check, DropsTheOldTypesParametersWithANotice) {
  EXPECT_THAT(check({kWithParams}, {"a.type=test.add_feedback"}), IsEmpty());
  EXPECT_THAT(log_, ElementsAre(HasSubstr("dropped 'gain'")));
}

TEST_F(Check, RefusesTwoWritersOfOneFile) {
  EXPECT_THAT(check({kWithParams, kWithParams}, {"line0:file=x.csv", "line1:file=./y/../x.csv"}),
              ElementsAre(HasSubstr("both write")));
}

TEST_F(Check, IncludesAndChangesAnotherGraph) {
  write_file(scratch_ / "shipped/cell.yaml", kWithParams);
  ASSERT_THAT(check({R"(oreflow: 1
name: cell7
include: cell
params: {size: 4}
nodes:
  a: {type: test.ordered}
  b: null
  c: {type: test.map, in: a})"}),
              IsEmpty());
  EXPECT_EQ(setting("src", "samples"), "4");
  EXPECT_EQ(setting("out", "path"), "out/cell7-$.csv");
  EXPECT_EQ(setting("a", "gain"), "");
  EXPECT_EQ(plant_.lines[0].nodes.size(), 4);
}

TEST_F(Check, RefusesIncludeCyclesAndBombs) {
  write_file(scratch_ / "other.yaml", "oreflow: 1\ninclude: line0.yaml");
  EXPECT_THAT(check({"oreflow: 1\ninclude: other.yaml"}),
              ElementsAre(HasSubstr("other.yaml:2:10: include cycle")));

  std::string aliases = "oreflow: 1\nparams:\n  p0: &p0 [x, x]\n";
  std::string params = "oreflow: 1\nparams:\n  p0: xx\n";
  for (int i = 1; i < 30; ++i) {
    aliases += fmt::format("  p{0}: &p{0} [*p{1}, *p{1}, *p{1}]\n", i, i - 1);
    params += fmt::format("  p{0}: $p{1}$p{1}$p{1}\n", i, i - 1);
  }
  for (const std::string& bomb :
       {aliases, params, "oreflow: " + std::string(100, '[') + std::string(100, ']')})
    EXPECT_THAT(check({bomb}), Contains(HasSubstr("past the limit")));
}

TEST_F(Check, ReadsAFileSavedOnWindows) {
  EXPECT_THAT(
      check({"\xEF\xBB\xBForeflow: 1\r\n\r\nnodes:\r\n  a:\r\n    type: test.count\r\n    samples: 3\r\n"}),
      IsEmpty());
}

TEST_F(Check, RefusesAnOutputPathOfWindowsOrOfAShell) {
  for (const char* path : {"file=D:\\froth\\a.csv", "file=D:/froth/a.csv", "file=out\\a.csv"})
    EXPECT_THAT(check({kWithParams}, {path}), ElementsAre(HasSubstr("is a Windows path")));
  EXPECT_THAT(check({kWithParams}, {"file=~/a.csv"}), ElementsAre(HasSubstr("write the folder in full")));
  EXPECT_THAT(check({"oreflow: 1\ninclude: ..\\cell.yaml"}), ElementsAre(HasSubstr("write paths with /")));
}

TEST_F(Check, AnEmptyNameIsTheFilesAndAMissingParameterHasAPlace) {
  ASSERT_THAT(check({"oreflow: 1\nname:\nnodes: {a: {type: test.count}}"}), IsEmpty());
  EXPECT_EQ(plant_.lines[0].name, "line0");
  EXPECT_THAT(check({"oreflow: 1\nparams: {p: {help: x}}\nnodes: {a: {type: test.count}, b: {type: "
                     "test.pick, in: a, column: $p}}"}),
              ::testing::Each(HasSubstr("line0.yaml:2:10: ")));
}

TEST_F(Check, SaysHowToNameSeveralInputs) {
  EXPECT_THAT(check({"\n  a: {type: test.count}\n  b:\n    type: test.map\n    in: a, a"}),
              ElementsAre(HasSubstr("in brackets: [a, a]")));
}

TEST_F(Check, ANodeThatAnIncludeRemovedCanComeBack) {
  write_file(scratch_ / "shipped/cell.yaml", kWithParams);
  write_file(scratch_ / "shipped/less.yaml", "oreflow: 1\ninclude: cell\nnodes: {b: null}");
  ASSERT_THAT(check({"oreflow: 1\ninclude: less\nnodes: {b: {type: test.map, in: a}}"}), IsEmpty());
  EXPECT_EQ(setting("b", "gain"), "");
  EXPECT_THAT(check({"oreflow: 1\ninclude: less\nnodes: {b: null}"}),
              ElementsAre(HasSubstr("expected a node")));
}

TEST_F(Check, PlacesEveryErrorInAnyDamagedGraph) {
  std::mt19937 random(7);
  const std::string letters = "{}[]:,$&*-. \n#'\"a1";
  std::size_t refused = 0;
  for (int trial = 0; trial < 300; ++trial) {
    std::string graph = kWithParams;
    for (int i = 0; i < 2; ++i)
      graph[11 + random() % (graph.size() - 11)] = letters[random() % letters.size()];
    const std::vector<std::string> errors = check({graph});
    for (const std::string& error : errors)
      EXPECT_THAT(error, ::testing::ContainsRegex("^line0.yaml:[0-9]+:[0-9]+: ")) << graph;
    refused += errors.empty() ? 0 : 1;
  }
  EXPECT_GT(refused, 200);
}

}  // namespace
}  // namespace oreflow::testing
