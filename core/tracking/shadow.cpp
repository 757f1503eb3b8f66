#include "tracking/shadow.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <oreflow/errors.hpp>

#include "graph/plant.hpp"
#include "learning/serving.hpp"

namespace oreflow::tracking {

Shadow::Shadow(const core::Model& model, const core::Model& in_service, core::Document document,
               core::Environment& environment) {
  // What the plant file sets on trainable nodes is meant for the model in service.
  for (const std::string& choice : model.choice) document.fixed.erase(core::Override::parse(choice).key);
  // A line has a name of its own, which must not make the shadow seem to be from another graph.
  document.name = in_service.graph;
  const core::Candidate candidate = core::candidate_for(model, document, environment);
  std::set<std::string> measuring;
  for (const std::size_t position : candidate.measuring) {
    const std::string& name = *measuring.insert(candidate.graph.nodes[position].name).first;
    if (!model.nodes.contains(name) || !in_service.nodes.contains(name)) continue;
    const auto found = core::differences(name, model.nodes.at(name), in_service.nodes.at(name));
    if (!found.empty())
      throw SettingError(document.where,
                         fmt::format("the model learned with {} = {}, but the line measures with {}",
                                     found[0].key, found[0].then, found[0].now));
  }
  const core::Document part =
      core::part_of(document, candidate.graph, core::with_upstream(candidate.graph, candidate.all_learning));
  core::Errors errors;
  graph_ = core::serving_graph(model, part, environment, errors);
  core::throw_if_any(errors);
  readings_.resize(graph_.nodes.size());
  for (std::size_t position = 0; position < graph_.nodes.size(); ++position) {
    core::GraphNode& node = graph_.nodes[position];
    if (measuring.contains(node.name)) {
      node.node.reset();
      continue;
    }
    chain_.push_back(position);
    for (const core::Port port : node.edges[0])
      if (const std::string& from = graph_.nodes[port.node].name; measuring.contains(from))
        inputs_[from + "." + graph_.output(port).name] = port.node;
    node.node->start();
  }
}

std::vector<std::string> Shadow::inputs() const {
  std::vector<std::string> addresses;
  addresses.reserve(inputs_.size());
  for (const auto& input : inputs_) addresses.push_back(input.first);
  return addresses;
}

bool Shadow::keeps_state() const {
  return std::ranges::any_of(chain_, [&](std::size_t position) { return graph_.nodes[position].stateful(); });
}

core::Reading Shadow::apply(const core::GraphNode& node, const Sample& sample) const {
  core::Reading reading{nullptr, node.caveat};
  Record joined;
  std::size_t first = 0;
  for (const core::Port port : node.edges[0]) {
    const core::Reading& part = readings_[port.node];
    reading.verdict.inherit(part.verdict);
    const bool failed = part.verdict.quality == Quality::bad;
    if (!part.record && !(failed && node.type->sees_failures)) return reading;
    if (part.record) joined.place(first, *part.record);
    first += graph_.nodes[port.node].setup.output_columns.size();
  }
  std::vector<Value> values(node.outputs.size());
  const void* argument = &joined;
  Context context{.sample = sample, .verdict = reading.verdict, .arguments = &argument, .outputs = values};
  try {
    node.type->call(*node.node, context);
    reading.record = std::static_pointer_cast<const Record>(values[0]);
  } catch (...) {
    reading.verdict.lower(Quality::bad, current_error());
  }
  return reading;
}

const std::vector<core::Reading>& Shadow::step(const Sample& sample) {
  const bool new_clip = std::exchange(clip_, sample.clip) != sample.clip;
  for (const std::size_t position : chain_) {
    const core::GraphNode& node = graph_.nodes[position];
    if (new_clip && node.stateful()) node.node->reset();
    readings_[position] = apply(node, sample);
  }
  return readings_;
}

}  // namespace oreflow::tracking
