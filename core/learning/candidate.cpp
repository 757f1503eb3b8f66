#include "learning/candidate.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <oreflow/errors.hpp>

namespace oreflow::core {
namespace {

bool predicts(const GraphNode& node) { return node.trainable() != nullptr && node.trainable()->predicts(); }

void check_learns_from_records(const GraphNode& node) {
  const auto& inputs = node.type->inputs;
  if (inputs.size() != 1 || inputs[0].kind != InputInfo::Kind::payload ||
      inputs[0].type.name != Record::kPortType || node.outputs[0].type.name != Record::kPortType)
    throw SettingError(
        node.where,
        fmt::format("'{}' is fitted, or lies between nodes that are, so it must take and give records only",
                    node.name));
}

// By position: whether the node is trainable, or reads one that is, however indirectly.
std::vector<bool> from_learning_on(const Graph& graph) {
  std::vector<bool> learns(graph.nodes.size());
  for (std::size_t i = 0; i < learns.size(); ++i) {
    const GraphNode& node = graph.nodes[i];
    learns[i] = node.trainable() != nullptr;
    for (std::size_t input = 0; input < node.edges.size(); ++input)
      for (const Port port : node.edges[input])
        if (node.type->inputs[input].kind != InputInfo::Kind::feedback && learns[port.node]) learns[i] = true;
  }
  return learns;
}

// In the order of `learn.targets`, which must name each of several.
std::vector<std::size_t> predictors_of(const Graph& graph, const Document& document) {
  std::vector<std::size_t> all;
  std::vector<std::string> names;
  for (std::size_t i = 0; i < graph.nodes.size(); ++i) {
    if (!predicts(graph.nodes[i])) continue;
    all.push_back(i);
    names.push_back(graph.nodes[i].name);
  }
  const Setting* targets = document.learn.find("targets");
  if (all.empty() || (targets == nullptr && all.size() > 1))
    throw SettingError(document.where,
                       fmt::format("to be trained, '{}' needs exactly one classifier or regressor, or a "
                                   "column for each of several in `learn.targets`",
                                   graph.name));
  if (targets == nullptr) return all;
  if (targets->kind != Setting::Kind::map)
    throw SettingError(targets->where, "targets: expected a map from each predictor to its column");
  for (const std::string& name : names)
    if (targets->find(name) == nullptr)
      throw SettingError(targets->where, fmt::format("targets: name a column for '{}'", name));
  std::vector<std::size_t> ordered;
  for (const Setting& key : targets->keys) {
    const auto found = std::ranges::find(names, key.text);
    if (found == names.end())
      throw SettingError(key.where, fmt::format("'{}' is no classifier or regressor of this graph{}",
                                                key.text, suggestion(key.text, names)));
    ordered.push_back(all[found - names.begin()]);
  }
  return ordered;
}

void cut(Candidate& candidate, const std::string& named, Errors& errors) {
  const Graph& graph = candidate.graph;
  const std::vector<std::size_t> predictors = predictors_of(graph, candidate.document);
  const std::vector<bool> learns = from_learning_on(graph);
  for (const std::size_t i : with_upstream(graph, predictors))
    (learns[i] ? candidate.all_learning : candidate.measuring).push_back(i);
  std::vector<int> users(graph.nodes.size());
  for (const std::size_t predictor : predictors) {
    std::vector<std::size_t> own = with_upstream(graph, {predictor});
    std::erase_if(own, [&](std::size_t i) { return !learns[i]; });
    for (const std::size_t i : own) ++users[i];
    if (candidate.learning.empty() || graph.nodes[predictor].name == named) candidate.learning = own;
  }
  for (std::size_t i = 0; i < users.size(); ++i) {
    const GraphNode& node = graph.nodes[i];
    if (users[i] > 0) collecting(errors, [&] { check_learns_from_records(node); });
    if (node.trainable() == nullptr || users[i] == 1) continue;
    const char* fault = users[i] == 0 ? "is trainable, but feeds no classifier or regressor"
                                      : "is fitted to one target, so it cannot serve two predictors";
    errors.emplace_back(node.where, fmt::format("'{}' {}", node.name, fault));
  }
}

}  // namespace

Candidate::Candidate(Document base, Choices picked, Environment& environment, Errors& errors,
                     const std::string& named)
    : choice(std::move(picked)), document(std::move(base)) {
  for (const Override& given : choice) set_node_param(given, document);
  const std::size_t errors_before = errors.size();
  graph = check_graph(document, environment, errors);
  if (errors.size() == errors_before) collecting(errors, [&] { cut(*this, named, errors); });
}

const GraphNode* Candidate::learner(const std::string& name) const {
  for (const std::size_t position : learning)
    if (graph.nodes[position].name == name) return &graph.nodes[position];
  return nullptr;
}

std::optional<Port> Candidate::source_record() const {
  const GraphNode& source = graph.nodes[0];
  for (std::size_t i = 0; i < source.outputs.size(); ++i)
    if (source.outputs[i].type.name == Record::kPortType && !source.setup.output_columns.empty())
      return Port{0, i};
  return std::nullopt;
}

std::string choice_text(const Choices& choices) {
  std::string text;
  for (const Override& given : choices)
    text += (text.empty() ? "" : ", ") + given.key + "=" + given.value.flow_text();
  return text;
}

std::vector<std::size_t> with_upstream(const Graph& graph, std::vector<std::size_t> nodes) {
  const std::vector<bool> learns = from_learning_on(graph);
  std::set<std::size_t> needed{0};
  while (!nodes.empty()) {
    const std::size_t position = nodes.back();
    nodes.pop_back();
    if (!needed.insert(position).second) continue;
    const GraphNode& node = graph.nodes[position];
    for (std::size_t input = 0; input < node.edges.size(); ++input)
      for (const Port port : node.edges[input])
        if (node.type->inputs[input].kind != InputInfo::Kind::feedback || !learns[port.node])
          nodes.push_back(port.node);
  }
  return {needed.begin(), needed.end()};
}

Document part_of(const Document& document, const Graph& graph, const std::vector<std::size_t>& nodes) {
  Document part = document;
  part.nodes = {};
  for (const std::size_t position : nodes) {
    const GraphNode& node = graph.nodes[position];
    part.nodes.set(Setting::scalar(node.name, node.where), *document.nodes.find(node.name));
  }
  for (Setting& entry : part.nodes.items) {
    std::vector<Setting> feedback = values_under(entry, "feedback");
    const auto is_gone = [&](const Setting& from) {
      return part.nodes.find(node_of_key(from.text)) == nullptr;
    };
    if (std::erase_if(feedback, is_gone) > 0) entry.set(Setting::scalar("feedback"), Setting::list(feedback));
  }
  return part;
}

std::map<std::string, std::string> resolved_settings(const GraphNode& node, Scope scope) {
  std::map<std::string, std::string> settings;
  for (const ParamBase* param : node.node->declared_params()) {
    const ParamInfo& info = param->info();
    if (info.scope != scope) continue;
    std::string& text = settings[info.name];
    if (param->setting().kind == Setting::Kind::null) {
      text = info.default_text;
    } else if (info.type == "number" || info.type == "whole number") {
      double number = 0;
      read(param->setting(), number);
      text = detail::number_text(number);
    } else {
      text = param->setting().flow_text();
    }
  }
  return settings;
}

}  // namespace oreflow::core
