#include "learning/serving.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "graph/plant.hpp"

namespace oreflow::core {
namespace {

constexpr double kAnswersPerWindow = 60;

void compare(const std::string& name, const Model::NodeSettings& learned, const Model::NodeSettings& here,
             const Location& where, Errors& errors) {
  const auto differs = [&](const std::string& what, const std::string& then, const std::string& now) {
    errors.emplace_back(
        where,
        fmt::format("the model learned with {}.{} = {}, but here it is {}: set it back, or train again", name,
                    what, then.empty() ? "unset" : then, now.empty() ? "unset" : now));
  };
  if (learned.type != here.type) return differs("type", learned.type, here.type);
  if (learned.inputs != here.inputs)
    differs("in", fmt::format("[{}]", fmt::join(learned.inputs, ", ")),
            fmt::format("[{}]", fmt::join(here.inputs, ", ")));
  for (const auto& [param, value] : learned.settings)
    if (const auto now = here.settings.find(param); now != here.settings.end() && now->second != value)
      differs(param, value, now->second);
}

void add_windows(const Candidate& candidate, double window_s, Document& document) {
  for (const std::size_t position : candidate.learning) {
    const GraphNode& node = candidate.graph.nodes[position];
    const Setting name = Setting::scalar(node.name + "_window", node.where);
    Setting measured = Setting::list({});
    Setting inputs = Setting::list({name});
    for (const Port port : node.edges[0])
      (std::ranges::count(candidate.measuring, port.node) > 0 ? measured : inputs)
          .items.push_back(Setting::scalar(candidate.address(port)));
    if (measured.items.empty()) continue;
    Setting window;
    window.set(Setting::scalar("type"), Setting::scalar("filter.window", node.where));
    window.set(Setting::scalar("in"), measured);
    window.set(Setting::scalar("seconds"), Setting::scalar(detail::number_text(window_s)));
    window.set(Setting::scalar("step"), Setting::scalar(detail::number_text(window_s / kAnswersPerWindow)));
    document.nodes.set(name, window);
    set_node_param({.key = node.name + ".in", .value = inputs}, document);
  }
}

}  // namespace

std::map<std::string, Model::NodeSettings> settings_to_store(const Candidate& candidate) {
  std::map<std::string, Model::NodeSettings> stored;
  for (const auto* part : {&candidate.measuring, &candidate.learning}) {
    for (const std::size_t position : *part) {
      if (position == 0) continue;
      const GraphNode& node = candidate.graph.nodes[position];
      Model::NodeSettings& settings =
          stored[node.name] = {node.type_name, node.type->version, resolved_settings(node, Scope::features)};
      for (const auto& edges : node.edges)
        for (const Port port : edges)
          settings.inputs.push_back(port.node == 0 ? "the source" : candidate.address(port));
    }
  }
  return stored;
}

Candidate candidate_for(const Model& model, const Document& document, Environment& environment) {
  for (const auto& [name, node] : model.nodes)
    if (document.nodes.find(name) == nullptr)
      throw SettingError(
          document.where,
          fmt::format("the model is from another graph, '{}': it needs a node '{}' ({}), which '{}' lacks",
                      model.graph, name, node.type, document.name));
  std::vector<Override> choice;
  for (const std::string& text : model.choice)
    if (Override given = Override::parse(text); !document.fixed.contains(given.key))
      choice.push_back(std::move(given));
  Errors errors;
  Candidate candidate(document, std::move(choice), environment, errors);
  throw_if_any(errors);

  const auto here = settings_to_store(candidate);
  for (const GraphNode& node : candidate.graph.nodes)
    if (model.nodes.contains(node.name) && here.contains(node.name))
      compare(node.name, model.nodes.at(node.name), here.at(node.name), node.where, errors);
  if (!errors.empty() && model.graph != document.name)
    errors.emplace_back(document.where, fmt::format("the model is from another graph, '{}'", model.graph));
  throw_if_any(errors);
  for (GraphNode& node : candidate.graph.nodes) {
    if (!model.nodes.contains(node.name) || model.nodes.at(node.name).version == node.type->version) continue;
    node.caveat.lower(Quality::uncertain, node.type_name + " has changed since the model was trained");
    environment.log(LogLevel::warning,
                    node.caveat.reason + ": refit it with `oreflow train --refit --model DIR`");
  }
  return candidate;
}

Graph serving_graph(const Model& model, const Document& document, Environment& environment, Errors& errors) {
  const Candidate candidate = candidate_for(model, document, environment);
  Document served = candidate.document;
  if (model.window_s) {
    add_windows(candidate, *model.window_s, served);
    environment.log(LogLevel::info,
                    fmt::format("the model averages over {} s, and gives nothing until a clip is that long",
                                *model.window_s));
  }
  Graph graph = check_graph(served, environment, errors, model.fitted);
  const auto predictor = std::ranges::find(graph.nodes, candidate.predictor().name, &GraphNode::name);
  for (const GraphNode& node : candidate.graph.nodes) predictor->caveat.inherit(node.caveat);
  return graph;
}

}  // namespace oreflow::core
