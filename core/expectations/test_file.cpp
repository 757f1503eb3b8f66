#include "expectations/test_file.hpp"

#include <algorithm>
#include <oreflow/errors.hpp>

#include "expectations/expectation.hpp"
#include "runtime/run.hpp"
#include "yaml_file.hpp"

namespace oreflow::core {
namespace {

const std::vector<std::string> kWholeRun{"samples", "good_share", "bad_share"};

struct Watched {
  Port port;
  std::size_t column;
  std::vector<Expectation> expectations;
  std::vector<Cell> cells;
};

struct Case {
  Setting name;
  Plant plant;
  std::vector<Expectation> of_whole_run;
  std::vector<Watched> columns;
};

void take_keys(const Setting& entry, RosterRequest& request) {
  if (const Setting* graph = entry.find("graph")) read(*graph, request.graphs.emplace_back());
  if (const Setting* model = entry.find("model")) read(*model, request.model);
  if (const Setting* input = entry.find("input")) request.overrides.push_back({"", "input", *input});
  Setting params;
  if (const Setting* given = entry.find("params")) read(*given, params);
  add_overrides(params, "", request.overrides);
}

void leave_out_sinks(Document& document, Registry& registry) {
  Setting all = std::exchange(document.nodes, {.kind = Setting::Kind::map});
  for (std::size_t i = 0; i < all.keys.size(); ++i) {
    const Setting* name = all.items[i].find("type");
    const NodeType* type = name != nullptr ? registry.node_type(name->text) : nullptr;
    if (type != nullptr && !type->result) continue;
    document.nodes.keys.push_back(std::move(all.keys[i]));
    document.nodes.items.push_back(std::move(all.items[i]));
  }
}

// Of several with one name, as before and after a window, the first. "node.column" names another.
Watched watch(const Graph& graph, const Setting& column, const Setting& wanted) {
  std::vector<std::string> names = kWholeRun;
  for (std::size_t position = 0; position < graph.nodes.size(); ++position) {
    const GraphNode& node = graph.nodes[position];
    for (std::size_t i = 0; i < node.setup.output_columns.size(); ++i) {
      const ColumnInfo& info = node.setup.output_columns[i];
      names.push_back(info.name);
      if (info.name != column.text && node.name + "." + info.name != column.text) continue;
      return {{position, node.record_output().value()}, i, Expectation::of_column(column, wanted, info.kind)};
    }
  }
  throw SettingError(column.where,
                     "the graph has no column '" + column.text + "'" + suggestion(column.text, names));
}

Case read_case(const Setting& root, const Setting& name, const Setting& entry, const RosterRequest& given,
               Environment& environment) {
  Errors errors;
  refuse_other_keys(entry, {"graph", "input", "params", "model", "expect"}, errors);
  RosterRequest request{.shipped = given.shipped};
  take_keys(root, request);
  take_keys(entry, request);
  request.overrides.insert(request.overrides.end(), given.overrides.begin(), given.overrides.end());
  if (!given.model.empty()) request.model = given.model;
  const Setting* expect = entry.find("expect");
  if (request.graphs.empty())
    errors.emplace_back(name.where, "the test needs a 'graph:', or the file one for all its tests");
  if (expect == nullptr || expect->keys.empty())
    errors.emplace_back(name.where, "the test needs an 'expect:', such as {d32_px: [40, 60]}");
  throw_if_any(errors);

  request.graphs = {request.graphs.back()};
  Case test{name};
  Roster roster = read_roster(request);
  if (roster.of_plant_file) throw SettingError(name.where, "a test takes one line's graph, not a plant file");
  errors = std::move(roster.errors);
  const Setting* graph_key = entry.find("graph") != nullptr ? entry.find("graph") : root.find("graph");
  for (Draft& draft : roster.lines) {
    for (SettingError& error : draft.errors)
      if (error.where.line == 0 && error.where.file == draft.spec.graph) error.where = graph_key->where;
    leave_out_sinks(draft.document, environment.registry);
    test.plant.lines.push_back(LineChecker(environment, true).check(draft, errors).graph);
  }
  if (errors.empty()) test.plant = join_lines(std::move(test.plant.lines), true, environment, errors);
  throw_if_any(errors);
  const Graph& graph = test.plant.lines[0];
  if (graph.nodes[0].setup.has_trait(kLive))
    throw SettingError(name.where,
                       "the input is live, and would never end: give the test a recording as 'input:'");
  for (std::size_t i = 0; i < expect->keys.size(); ++i) {
    collecting(errors, [&] {
      if (std::ranges::count(kWholeRun, expect->keys[i].text) > 0)
        test.of_whole_run.push_back(Expectation::of_number(expect->keys[i], expect->items[i]));
      else
        test.columns.push_back(watch(graph, expect->keys[i], expect->items[i]));
    });
  }
  throw_if_any(errors);
  return test;
}

LineReport measure(Case& test, int threads) {
  Run run(test.plant, threads);
  std::vector<Line::Tap> taps;
  taps.reserve(test.columns.size());
  for (Watched& watched : test.columns)
    taps.push_back(run.line(0).tap(watched.port, [&watched](const Tapped& tapped) {
      if (tapped.value)
        watched.cells.push_back((*static_cast<const Record*>(tapped.value.get()))[watched.column]);
      if (tapped.failed) watched.cells.emplace_back();
    }));
  run.start();
  while (!run.wait_for(std::chrono::hours(1))) {
  }
  return run.reports()[0];
}

Errors unmet_in(Case& test, int threads) {
  LineReport report;
  try {
    report = measure(test, threads);
  } catch (const std::exception& error) {
    report.failure = error.what();
  }
  if (report.failure) return {SettingError(test.name.where, *report.failure)};
  Errors unmet;
  const auto samples = static_cast<double>(report.samples);
  const auto share = [&](Quality quality) {
    return static_cast<double>(report.by_quality.at(static_cast<std::size_t>(quality))) / samples;
  };
  const std::map<std::string, double> figures{
      {"samples", samples}, {"good_share", share(Quality::good)}, {"bad_share", share(Quality::bad)}};
  for (const Expectation& expectation : test.of_whole_run)
    if (const auto wrong = expectation.judge(figures.at(expectation.subject)))
      unmet.emplace_back(expectation.where, *wrong);
  for (const Watched& watched : test.columns)
    for (const Expectation& expectation : watched.expectations)
      if (const auto wrong = expectation.judge(watched.cells)) unmet.emplace_back(expectation.where, *wrong);
  return unmet;
}

}  // namespace

void run_test_file(const std::filesystem::path& path, const RosterRequest& request, Environment& environment,
                   int threads, const std::function<void(const GraphTestResult&)>& tell) {
  Errors errors;
  const Setting root = read_yaml_file(path, errors);
  const Location top{path.string(), 1, 1};
  const Setting* tests = root.find("tests");
  if (tests == nullptr || tests->keys.empty())
    throw SettingError(top, "not a test file: expected 'tests:' with each test under its name");
  require_format(root, top);
  refuse_other_keys(root, {"oreflow", "help", "graph", "input", "params", "model", "tests"}, errors);
  std::vector<Case> cases;
  for (std::size_t i = 0; i < tests->keys.size(); ++i) {
    try {
      collecting(errors, [&] {
        cases.push_back(read_case(root, tests->keys[i], tests->items[i], request, environment));
      });
    } catch (const GraphErrors& thrown) {
      errors.insert(errors.end(), thrown.errors.begin(), thrown.errors.end());
    }
  }
  throw_if_any(errors);
  for (Case& test : cases) tell({test.name.text, unmet_in(test, threads)});
}

}  // namespace oreflow::core
