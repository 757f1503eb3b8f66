#include "batch/split.hpp"

#include <dlfcn.h>
#include <fmt/format.h>

#include <algorithm>
#include <oreflow/waiting.hpp>
#include <sstream>

#include "graph/plant.hpp"
#include "learning/candidate.hpp"
#include "learning/files.hpp"

namespace oreflow::batch {
namespace {

namespace fs = std::filesystem;
using core::Graph;
using core::GraphNode;
using core::Port;

bool is_record(const PortType& type) { return type.name == Record::kPortType; }

std::vector<Port> inputs_of(const GraphNode& node) {
  std::vector<Port> all;
  for (const std::vector<Port>& edges : node.edges) all.insert(all.end(), edges.begin(), edges.end());
  return all;
}

bool stays(const GraphNode& node) {
  const NodeType& type = *node.type;
  if (type.role == NodeType::Role::source) return false;
  if (!type.result || type.role == NodeType::Role::side_input || node.is_actuator()) return true;
  return node.stateful() && std::ranges::all_of(type.inputs, is_record, &InputInfo::type);
}

std::string address_of(const Graph& graph, Port port) {
  return graph.nodes[port.node].name + "." + graph.output(port).name;
}

// Stamps in file names are read in it. Noon of each day for forty years tells any two apart that matter.
std::string machine_zone() {
  constexpr std::time_t kFirstNoon = 946'728'000;
  constexpr int kDays = 40 * 365;
  tzset();
  std::string offsets;
  for (int day = 0; day < kDays; ++day) {
    const std::time_t noon = kFirstNoon + day * std::time_t{86'400};
    std::tm local{};
    localtime_r(&noon, &local);
    offsets += std::to_string(local.tm_gmtoff);
  }
  return offsets;
}

void add_settings(const GraphNode& node, Recipe& recipe) {
  std::map<std::string, std::string> settings = core::resolved_settings(node, Scope::features);
  settings.merge(core::resolved_settings(node, Scope::site));
  if (node.type->role == NodeType::Role::source) {
    settings.erase("uri");
    if (settings["time_zone"].empty()) recipe["the machine's time zone"] = core::digest(machine_zone());
  }
  for (const ParamBase* param : node.node->declared_params()) {
    const ParamInfo& info = param->info();
    if (!settings.contains(info.name)) continue;
    // A file, such as a network's weights, may lie elsewhere on each machine.
    std::error_code absent;
    const std::string& text = param->setting().text;
    const bool is_file = info.type == "text" && info.choices.empty() && fs::exists(text, absent);
    recipe[fmt::format("the graph's {}.{}", node.name, info.name)] =
        is_file ? core::content_digest(text) : core::digest(settings[info.name]);
  }
}

}  // namespace

Divisible* divisible_source(const Graph& graph) {
  return dynamic_cast<Divisible*>(graph.nodes[0].node.get());
}

std::vector<bool> for_workers(const Graph& graph) {
  std::vector<bool> theirs(graph.nodes.size(), true);
  // Feedback leads against the order of the nodes, so one pass is not enough.
  for (bool changed = true; std::exchange(changed, false);) {
    for (std::size_t i = 0; i < theirs.size(); ++i) {
      const auto is_theirs = [&](Port port) -> bool { return theirs[port.node]; };
      if (!theirs[i] || (!stays(graph.nodes[i]) && std::ranges::all_of(inputs_of(graph.nodes[i]), is_theirs)))
        continue;
      theirs[i] = false;
      changed = true;
    }
  }
  return theirs;
}

bool is_turned_off(const GraphNode& node) {
  const auto settings = core::resolved_settings(node, Scope::site);
  return !node.type->result && settings.contains("path") && node.setup.claims.empty();
}

Names crossing_outputs(const Graph& graph) {
  const std::vector<bool> theirs = for_workers(graph);
  Names outputs;
  core::Errors errors;
  for (std::size_t i = 0; i < theirs.size(); ++i) {
    const GraphNode& node = graph.nodes[i];
    if (theirs[i] || is_turned_off(node)) continue;
    for (const Port port : inputs_of(node)) {
      if (!theirs[port.node]) continue;
      outputs.insert(address_of(graph, port));
      if (is_record(graph.output(port).type)) continue;
      errors.emplace_back(node.where,
                          fmt::format("'{}' needs {}, but workers send back only records: leave it "
                                      "out, or use `oreflow run`",
                                      node.name, address_of(graph, port)));
      break;
    }
  }
  core::throw_if_any(errors);
  return outputs;
}

Graph workers_part(Graph graph) {
  const std::vector<bool> theirs = for_workers(graph);
  Graph part{graph.name};
  std::vector<std::size_t> moved_to(theirs.size());
  for (std::size_t i = 0; i < theirs.size(); ++i) {
    moved_to[i] = part.nodes.size();
    if (theirs[i]) part.nodes.push_back(std::move(graph.nodes[i]));
  }
  for (GraphNode& node : part.nodes)
    for (std::vector<Port>& edges : node.edges)
      for (Port& port : edges) port.node = moved_to[port.node];
  return part;
}

Recipe installed_recipe(const core::Registry& registry) {
  Dl_info sdk{};
  dladdr(reinterpret_cast<void*>(&wall_time_s), &sdk);
  Recipe recipe{{"the program", core::digest(core::digest(core::read_bytes("/proc/self/exe")) +
                                             core::read_bytes(sdk.dli_fname))}};
  // Each line is a library's path and its date.
  std::istringstream libraries(registry.fingerprint());
  for (std::string line; std::getline(libraries, line);)
    if (const fs::path library = line.substr(0, line.rfind(' ')); !library.empty())
      recipe["the plugin " + library.stem().string()] += core::content_digest(library);
  return recipe;
}

Recipe recipe_of(const Graph& graph, const std::string& model_id, Recipe installed) {
  Recipe recipe = std::move(installed);
  if (!model_id.empty()) recipe["the model"] = model_id;
  const std::vector<bool> theirs = for_workers(graph);
  for (std::size_t i = 0; i < theirs.size(); ++i) {
    if (!theirs[i]) continue;
    const GraphNode& node = graph.nodes[i];
    std::string text = node.type_name;
    for (const Port port : inputs_of(node)) text.append(" ").append(address_of(graph, port));
    for (const ColumnInfo& column : node.setup.output_columns) text.append(" ").append(column.name);
    recipe["the graph's " + node.name] = core::digest(text);
    add_settings(node, recipe);
  }
  return recipe;
}

std::vector<std::string> differences(const Recipe& one, const Recipe& other) {
  Recipe unlike;
  std::ranges::set_symmetric_difference(one, other, std::inserter(unlike, unlike.end()));
  std::vector<std::string> names;
  // A node that differs stands for its settings.
  for (const auto& item : unlike)
    if (names.empty() || !item.first.starts_with(names.back() + ".")) names.push_back(item.first);
  return names;
}

}  // namespace oreflow::batch
