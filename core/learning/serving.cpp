#include "learning/serving.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "graph/plant.hpp"
#include "learning/correction.hpp"

namespace oreflow::core {
namespace {

constexpr double kAnswersPerWindow = 60;

void add_windows(const Candidate& candidate, double window_s, Document& document) {
  for (const std::size_t position : candidate.all_learning) {
    const GraphNode& node = candidate.graph.nodes[position];
    const Setting name = Setting::scalar(window_before(node.name), node.where);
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
    window.set(Setting::scalar("filling"), Setting::scalar("flag"));
    document.nodes.set(name, window);
    set_node_param({.key = node.name + ".in", .value = inputs}, document);
  }
}

}  // namespace

Model::NodeSettings settings_of(const Graph& graph, std::size_t position) {
  const GraphNode& node = graph.nodes[position];
  Model::NodeSettings settings{node.type_name, node.type->version, resolved_settings(node, Scope::features)};
  for (const auto& edges : node.edges)
    for (const Port port : edges)
      settings.inputs.push_back(port.node == 0 ? "the source"
                                               : graph.nodes[port.node].name + "." + graph.output(port).name);
  return settings;
}

std::map<std::string, Model::NodeSettings> settings_to_store(const Candidate& candidate) {
  std::map<std::string, Model::NodeSettings> stored;
  for (const auto* part : {&candidate.measuring, &candidate.all_learning})
    for (const std::size_t position : *part)
      if (position != 0)
        stored[candidate.graph.nodes[position].name] = settings_of(candidate.graph, position);
  return stored;
}

std::vector<Difference> differences(const std::string& node, const Model::NodeSettings& then,
                                    const Model::NodeSettings& now) {
  std::vector<Difference> found;
  const auto compare = [&](const std::string& what, const std::string& before, const std::string& after) {
    if (before != after)
      found.push_back(
          {node + "." + what, before.empty() ? "unset" : before, after.empty() ? "unset" : after});
  };
  compare("type", then.type, now.type);
  if (!found.empty()) return found;
  compare("in", fmt::format("[{}]", fmt::join(then.inputs, ", ")),
          fmt::format("[{}]", fmt::join(now.inputs, ", ")));
  for (const auto& setting : then.settings)
    if (const auto same = now.settings.find(setting.first); same != now.settings.end())
      compare(setting.first, setting.second, same->second);
  return found;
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
  Candidate candidate(document, std::move(choice), environment, errors, model.predictor);
  throw_if_any(errors);

  const auto here = settings_to_store(candidate);
  for (const GraphNode& node : candidate.graph.nodes) {
    if (node.trainable() != nullptr && !(model.nodes.contains(node.name) && model.fitted.contains(node.name)))
      errors.emplace_back(node.where, fmt::format("the model has no '{}': train again", node.name));
    if (!model.nodes.contains(node.name) || !here.contains(node.name)) continue;
    for (const Difference& difference : differences(node.name, model.nodes.at(node.name), here.at(node.name)))
      errors.emplace_back(
          node.where,
          fmt::format("the model learned with {} = {}, but here it is {}: set it back, or train again",
                      difference.key, difference.then, difference.now));
  }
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

Plan plan_for(const Model& model, const Document& document, Environment& environment) {
  Errors errors;
  Plan plan(document, environment, errors);
  throw_if_any(errors);
  plan.target = model.target;
  // Made while the others still hold their table, so that it is not read again.
  Candidate candidate = candidate_for(model, document, environment);
  plan.candidates.clear();
  plan.candidates.push_back(std::move(candidate));
  plan.others.clear();
  for (const ModelTarget& target : model.others) {
    Plan& other = plan.others.emplace_back();
    other.name = plan.name;
    other.target = target.target;
    other.assays = plan.assays;
    other.candidates.push_back(candidate_for(model.about(target.target), document, environment));
  }
  return plan;
}

Graph serving_graph(const Model& model, const Document& document, Environment& environment, Errors& errors) {
  const Candidate candidate = candidate_for(model, document, environment);
  Document served = candidate.document;
  if (model.window_s) {
    add_windows(candidate, *model.window_s, served);
    environment.log(LogLevel::info,
                    fmt::format("the model averages over {} s, and has no answer until a clip is that long",
                                *model.window_s));
  }
  Graph graph = check_graph(served, environment, errors, model.fitted);
  for (GraphNode& predictor : graph.nodes) {
    if (!errors.empty() || predictor.trainable() == nullptr || !predictor.trainable()->predicts()) continue;
    for (const GraphNode& node : candidate.graph.nodes) predictor.caveat.inherit(node.caveat);
    predictor.setup.add_trait(std::string(kModelTrait) + model.id);
    if (predictor.trainable()->predicts() == Task::regression) Correction::install(predictor);
  }
  return graph;
}

}  // namespace oreflow::core
