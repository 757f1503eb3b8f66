#include "learning/plan.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <oreflow/errors.hpp>

namespace oreflow::core {
namespace {

using Choice = std::vector<Override>;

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

// The first key varies slowest, so that candidates come in the order written.
std::vector<Choice> grid_points(const Setting& grid, const Document& document) {
  Setting map;
  read(grid, map);
  std::vector<Choice> points(1);
  for (std::size_t i = 0; i < map.keys.size(); ++i) {
    const Setting& key = map.keys[i];
    const auto dot = key.text.find('.');
    if (dot == std::string::npos || document.nodes.find(key.text.substr(0, dot)) == nullptr)
      throw SettingError(key.where,
                         fmt::format("expected node.parameter of this graph, found '{}'", key.text));
    const std::vector<Setting> values =
        map.items[i].kind == Setting::Kind::list ? map.items[i].items : std::vector{map.items[i]};
    if (values.empty() || points.size() * values.size() > Plan::kMaxCandidates)
      throw SettingError(key.where,
                         fmt::format("a search must have from 1 to {} candidates", Plan::kMaxCandidates));
    std::vector<Choice> longer;
    for (const Choice& point : points) {
      for (const Setting& value : values) {
        longer.push_back(point);
        longer.back().push_back({.key = key.text, .value = value});
      }
    }
    points = std::move(longer);
  }
  return points;
}

// What the command line sets is not searched. A new type ends the search over that node.
std::vector<Choice> search_points(const Document& document) {
  std::vector<Choice> points;
  std::set<std::string> seen;
  for (const Setting& grid : values_under(document.learn, "search")) {
    for (Choice& point : grid_points(grid, document)) {
      std::erase_if(point, [&](const Override& given) {
        return document.fixed.contains(given.key) ||
               document.fixed.contains(given.key.substr(0, given.key.find('.')) + ".type");
      });
      std::string text;
      for (const Override& given : point) text += given.key + "=" + given.value.flow_text() + "\n";
      if (seen.insert(text).second) points.push_back(std::move(point));
    }
  }
  return points.empty() ? std::vector<Choice>(1) : points;
}

void read_count(const Setting& learn, const char* key, int least, int& count) {
  constexpr int kMost = 100;
  const Setting* given = learn.find(key);
  if (given == nullptr || given->kind == Setting::Kind::null) return;
  read(*given, count);
  if (count < least || count > kMost)
    throw SettingError(given->where,
                       fmt::format("{}: {} is out of range (use {} to {})", key, count, least, kMost));
}

}  // namespace

Candidate::Candidate(Document base, std::vector<Override> picked, Environment& environment, Errors& errors)
    : choice(std::move(picked)), document(std::move(base)) {
  for (const Override& given : choice) set_node_param(given, document);
  const std::size_t errors_before = errors.size();
  graph = check_graph(document, environment, errors);
  if (errors.size() > errors_before) return;

  const auto& nodes = graph.nodes;
  if (std::ranges::count_if(nodes, predicts) != 1) {
    errors.emplace_back(
        document.where,
        fmt::format("to be trained, '{}' needs exactly one classifier or regressor", graph.name));
    return;
  }
  std::vector<bool> needed(nodes.size());
  for (std::size_t i = nodes.size(); i-- > 0;) {
    needed[i] = needed[i] || i == 0 || predicts(nodes[i]);
    for (const auto& edges : nodes[i].edges)
      for (const Port port : edges) needed[port.node] = needed[port.node] || needed[i];
  }
  for (std::size_t i = 0; i < nodes.size(); ++i) {
    bool learns = nodes[i].trainable() != nullptr;
    if (learns && !needed[i])
      errors.emplace_back(
          nodes[i].where,
          fmt::format("'{}' is trainable, but feeds no classifier or regressor", nodes[i].name));
    for (const auto& edges : nodes[i].edges)
      for (const Port port : edges) learns = learns || std::ranges::count(learning, port.node) > 0;
    if (needed[i]) (learns ? learning : measuring).push_back(i);
  }
  for (const std::size_t i : learning) collecting(errors, [&] { check_learns_from_records(nodes[i]); });
}

std::optional<Port> Candidate::source_record() const {
  const GraphNode& source = graph.nodes[0];
  for (std::size_t i = 0; i < source.outputs.size(); ++i)
    if (source.outputs[i].type.name == Record::kPortType && !source.setup.output_columns.empty())
      return Port{0, i};
  return std::nullopt;
}

std::string Candidate::choice_text() const {
  std::string text;
  for (const Override& given : choice)
    text += (text.empty() ? "" : ", ") + given.key + "=" + given.value.flow_text();
  return text;
}

Plan::Plan(const Document& document, Environment& environment, Errors& errors) : name(document.name) {
  const Setting& learn = document.learn;
  refuse_other_keys(learn, {"target", "assays", "folds", "repeats", "search"}, errors);
  collecting(errors, [&] {
    if (const Setting* given = learn.find("target")) target = given->flow_text();
    if (const Setting* given = learn.find("assays")) read(*given, assays);
    read_count(learn, "folds", 2, folds);
    read_count(learn, "repeats", 1, repeats);
    for (Choice& point : search_points(document))
      candidates.emplace_back(document, std::move(point), environment, errors);
  });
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
