#include "batch/assembler.hpp"

#include <oreflow/errors.hpp>
#include <oreflow/side_input.hpp>

#include "batch/split.hpp"

namespace oreflow::batch {

using core::GraphNode;

Assembler::Assembler(core::Graph& graph, Observer observer)
    : graph_(graph), observer_(std::move(observer)), report_(graph) {
  const std::vector<bool> theirs = for_workers(graph);
  slot_.steps = std::vector<core::Step>(theirs.size());
  for (std::size_t i = 0; i < theirs.size(); ++i) {
    const GraphNode& node = graph.nodes[i];
    slot_.steps[i].outputs.resize(node.outputs.size());
    slot_.steps[i].arguments.resize(node.edges.size());
    slot_.steps[i].fed_back.resize(node.edges.size());
    if (theirs[i] || is_turned_off(node)) continue;
    nodes_.push_back(i);
    // An observer may read any of its outputs.
    runners_.emplace_back(graph, i).set_tapped(observer_ ? UINT64_MAX : 0);
  }
}

void Assembler::start() {
  for (; started_ < nodes_.size(); ++started_) {
    const GraphNode& node = graph_.nodes[nodes_[started_]];
    try {
      node.node->start();
    } catch (...) {
      node.host->stop_timers();
      const std::string why = graph_.name + "/" + node.name + ": " + current_error();
      finish(false);
      throw std::runtime_error(why);
    }
  }
}

void Assembler::complete(const std::stop_token& stop) {
  Sample& sample = slot_.sample;
  if (sample.starts_clip && samples_ > 0) ++clip_;
  sample.clip = clip_;
  sample.sequence = samples_++;
  for (std::size_t i = 0; i < nodes_.size(); ++i) {
    const GraphNode& node = graph_.nodes[nodes_[i]];
    if (node.type->role == NodeType::Role::side_input)
      static_cast<SideInput&>(*node.node).await(sample, stop);
    if (const auto fatal = runners_[i].run(slot_)) throw std::runtime_error(*fatal);
  }
  if (observer_) observer_(slot_);
  {
    const std::scoped_lock lock(mutex_);
    report_.count(slot_);
  }
  feed_back();
}

void Assembler::feed_back() {
  std::vector<std::pair<core::Step::FedBack*, Value>> kept;
  for (const std::size_t position : nodes_) {
    const GraphNode& node = graph_.nodes[position];
    for (std::size_t i = 0; i < node.edges.size(); ++i)
      if (node.type->inputs[i].kind == InputInfo::Kind::feedback)
        for (const core::Port port : node.edges[i])
          kept.emplace_back(&slot_.steps[position].fed_back[i], slot_.steps[port.node].outputs[port.output]);
  }
  for (core::Step& step : slot_.steps) step.clear();
  for (auto& [input, value] : kept) *input = {std::move(value), clip_};
}

void Assembler::judge() const {
  const core::LineReport done = report();
  for (std::size_t i = 0; i < done.nodes.size(); ++i) {
    const core::LineReport::NodeTime& node = done.nodes[i];
    if (node.errors == 0 || node.errors < node.calls) continue;
    if (i == 0) throw std::runtime_error("no readable sample (" + node.first_error + ")");
    if (!graph_.nodes[i].type->result)
      throw std::runtime_error("nothing was written (" + node.first_error + ")");
  }
}

std::optional<std::string> Assembler::finish(bool succeeded) {
  std::optional<std::string> failure;
  const std::size_t count = std::exchange(started_, 0);
  for (std::size_t i = 0; i < count; ++i) {
    const GraphNode& node = graph_.nodes[nodes_[i]];
    node.host->stop_timers();
    try {
      node.node->finish(succeeded);
    } catch (...) {
      if (!failure) failure = node.name + ": " + current_error();
    }
  }
  return failure;
}

core::LineReport Assembler::report() const {
  const std::scoped_lock lock(mutex_);
  return report_;
}

}  // namespace oreflow::batch
