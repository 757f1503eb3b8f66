// What a graph's author does, and what the manual tells anyone to do.
#include "support/program.hpp"

namespace oreflow::testing {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;
using GraphAuthor = ProgramTest;

TEST_F(GraphAuthor, StartsFromAShippedGraphAndOverwritesNothing) {
  EXPECT_THAT(succeed("oreflow new cell-3; oreflow new grade mine.yaml; oreflow check cell-3.yaml mine.yaml"),
              AllOf(HasSubstr("cell-3: ok"), HasSubstr("mine: ok")));
  EXPECT_THAT(read("mine.yaml"), HasSubstr("classify."));
  write("cell-3.yaml", "precious");
  refuse("oreflow new cell-3.yaml", 1, "exists already");
  refuse("oreflow new grde x.yaml", 2, "did you mean 'grade'");
  EXPECT_EQ(read("cell-3.yaml"), "precious");
}

TEST_F(GraphAuthor, DrawsAGraphWhoseNamesStayText) {
  write("odd.yaml", "oreflow: 1\nname: 'a \"b\" <c> &amp; \\'\ninclude: froth-velocity\n");
  succeed("oreflow draw odd.yaml --output '$(touch hit).svg'");
  EXPECT_THAT(read("$(touch hit).svg"), AllOf(HasSubstr(">a &quot;b&quot; &lt;c&gt; &amp;amp; \\<"),
                                              HasSubstr(">actuator.modbus<"), HasSubstr("stroke-dasharray")));
  EXPECT_THAT(succeed("oreflow draw monitor"), HasSubstr("bubbles\\nsegment.watershed"));
  refuse("oreflow draw odd.yaml --output odd.yaml", 2, "ending in .svg");
}

TEST_F(GraphAuthor, TheSchemaTakesTheShippedGraphsAndNoWrongOne) {
  succeed("oreflow schema >schema.json");
  const auto valid = [&](const std::string& files) {
    return shell(
        "/usr/bin/python3 -c 'import json, sys, jsonschema, yaml\n"
        "schema = json.load(open(\"schema.json\"))\n"
        "for path in sys.argv[1:]: "
        "jsonschema.Draft7Validator(schema).validate(yaml.safe_load(open(path)))' " +
        files);
  };
  const Outcome shipped = valid("$SOURCE/graphs/*.yaml");
  EXPECT_EQ(shipped.status, 0) << shipped.err.substr(0, 2000);
  for (const std::string node : {"type: features.glcn", "type: features.glcm, level: 8",
                                 "type: features.glcm, levels: 9999", "type: sink.table, format: xls"}) {
    write("wrong.yaml", "oreflow: 1\nnodes: {a: {" + node + "}}");
    EXPECT_THAT(valid("wrong.yaml").err, HasSubstr("ValidationError")) << node;
  }
}

TEST_F(GraphAuthor, TestsAGraphAgainstExpectations) {
  const std::string head = R"(oreflow: 1
graph: monitor
input: "sim:froth?frames=5&width=320&height=240&size=30&speed=4&direction=0&shear=0&state=normal&vary=0"
params: {output: precious.csv}
tests:
)";
  write("in/precious.csv", "precious");
  write("in/good.yaml", head +
                            "  moves: {expect: {samples: 5, bad_share: 0, shift_x_px: {mean: [3.8, 4.2], "
                            "measured_share: 0.8, min: 1, max: 9}, state: normal}}");
  EXPECT_THAT(succeed("oreflow test in/good.yaml"), HasSubstr("1 passed, 0 failed"));
  EXPECT_EQ(read("in/precious.csv"), "precious");

  write("in/bad.yaml", head +
                           "  slow: {expect: {shift_x_px: [null, 1], state: {other: [0.5, 1]}, "
                           "d32_px: {min: 999, max: 2}}}\n  lost: "
                           "{input: nowhere, expect: {samples: 1}}");
  const Outcome outcome = shell("oreflow test in/bad.yaml");
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.out,
              AllOf(::testing::ContainsRegex("bad.yaml:6:31: the median of shift_x_px is [34].*, above 1"),
                    HasSubstr("the share of state that is 'other' is 0, below 0.5"), HasSubstr("nowhere"),
                    HasSubstr(", below 999"), HasSubstr(", above 2"), HasSubstr("0 passed, 2 failed")));
  for (const auto& [test, words] : std::map<std::string, std::string>{
           {"{expect: {d32px: 1}}", "did you mean 'd32_px'"},
           {"{expect: {d32_px: {maen: 1}}}", "did you mean 'mean'"},
           {"{expect: {d32_px: [null, null]}}", "one may be null"},
           {"{graph: moniter, expect: {samples: 1}}", "wrong.yaml:6:14: error: no file or shipped graph"},
           {"{}", "needs an 'expect:'"},
           {"{input: 'sim:froth?live', expect: {samples: 1}}", "would never end"}}) {
    write("wrong.yaml", (head + "  a: ").append(test));
    refuse("oreflow test wrong.yaml", 2, words);
  }
}

TEST_F(GraphAuthor, TheShellCompletesCommandsOptionsAndGraphs) {
  const auto completed = [&](const std::string& words) {
    return succeed("set +e; source $SOURCE/packaging/completion.bash; COMP_WORDS=(oreflow " + words +
                   "); COMP_CWORD=$((${#COMP_WORDS[@]} - 1)); _oreflow oreflow x ${COMP_WORDS[-2]}; echo "
                   "${COMPREPLY[@]}");
  };
  EXPECT_EQ(completed("new-"), "new-plugin\n");
  EXPECT_EQ(completed("run monitor --thr"), "--threads\n");
  EXPECT_EQ(completed("run mon"), "monitor\n");
}

using Manual = ProgramTest;

// Those under <!-- tested -->, each page in a folder of its own.
TEST_F(Manual, CommandsThatNeedNoPlantRun) {
  const std::string pages = succeed(R"sh(
    for page in $(grep -l '^<!-- tested -->' "$SOURCE"/README.md "$SOURCE"/docs/*.md); do
      name=${page##*/}
      mkdir "$name"
      sed -n '/^<!-- tested -->/,/^```$/{/^```/!{/^<!--/!p}}' "$page" >commands
      (cd "$name" && bash -ex ../commands >&2)
      echo "$name"
    done)sh");
  EXPECT_THAT(pages, AllOf(HasSubstr("README.md"), HasSubstr("graphs.md")));
}

TEST_F(Manual, NamesOnlyCommandsAndOptionsThatExist) {
  const std::string wrong = succeed(R"sh(
    cat "$SOURCE"/README.md "$SOURCE"/docs/*.md "$SOURCE"/examples/*/README.md | sed -n '/^```sh/,/^```$/p' |
      sed -e ':a' -e '/\\$/{N;s/\\\n//;ba}' -e 's/ #.*//; s/sudo -u [a-z]*//' | grep -oE '(^| )oreflow [a-z][^|&;]*' >commands
    (($(wc -l <commands) > 40))
    while read -r _ command rest; do
      [[ $command == simulate ]] && continue
      help=$(oreflow "$command" --help) || echo "no command $command"
      for option in $(grep -oE '(^| )--[a-z-]+' <<<"$rest"); do grep -qe "$option " <<<"$help" || echo "$command has no $option"; done
    done <commands)sh");
  EXPECT_EQ(wrong, "");
}

TEST_F(Manual, LinksLeadSomewhere) {
  EXPECT_EQ(succeed(R"sh(
    for page in "$SOURCE"/*.md "$SOURCE"/docs/*.md "$SOURCE"/examples/*/README.md; do
      for link in $(grep -oE '\]\([^)#:]+[)#]' "$page" | sed 's/^..//; s/.$//'); do
        [[ -e $(dirname "$page")/$link ]] || echo "$page: $link"
      done
    done)sh"),
            "");
}

}  // namespace
}  // namespace oreflow::testing
