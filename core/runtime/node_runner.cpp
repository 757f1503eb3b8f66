#include "runtime/node_runner.hpp"

#include <algorithm>
#include <oreflow/errors.hpp>

namespace oreflow::core {
namespace {

using Kind = InputInfo::Kind;

const void* value_at(const Slot& slot, Port port) { return slot.steps[port.node].outputs[port.output].get(); }

}  // namespace

NodeRunner::NodeRunner(const Graph& graph, std::size_t position)
    : graph_(graph), node_(graph.nodes[position]), position_(position) {
  set_tapped(0);
}

bool NodeRunner::inputs_allow(const Slot& slot, Step& step) const {
  const bool sees_failures = node_.type->sees_failures;
  bool skipped = false;
  bool first = true;
  for (std::size_t i = 0; i < node_.edges.size(); ++i) {
    if (node_.type->inputs[i].kind == Kind::feedback) continue;
    for (const Port port : node_.edges[i]) {
      const Step& from = slot.steps[port.node];
      const bool is_skip = !from.failed && value_at(slot, port) == nullptr;
      if (!is_skip) step.verdict.inherit(from.verdict);
      step.failed |= from.failed;
      skipped |= is_skip && (first || !sees_failures);
      first = false;
    }
  }
  return !skipped && (sees_failures || !step.failed);
}

const Record* NodeRunner::join(const std::vector<Port>& edges, const Slot& slot, Record& joined) const {
  if (edges.size() == 1 && value_at(slot, edges[0]) != nullptr)
    return static_cast<const Record*>(value_at(slot, edges[0]));
  joined.place(0, {});
  std::size_t first = 0;
  for (const Port port : edges) {
    if (const void* part = value_at(slot, port)) joined.place(first, *static_cast<const Record*>(part));
    first += graph_.nodes[port.node].setup.output_columns.size();
  }
  return &joined;
}

// False where a node that sees failures lacks an input that it cannot do without.
bool NodeRunner::gather(const Slot& slot, Step& step) const {
  for (std::size_t i = 0; i < node_.edges.size(); ++i) {
    const InputInfo& input = node_.type->inputs[i];
    const std::vector<Port>& edges = node_.edges[i];
    const void*& argument = step.arguments[i];
    if (input.kind == Kind::feedback) {
      argument = step.fed_back[i].clip == slot.sample.clip ? step.fed_back[i].value.get() : nullptr;
    } else if (input.kind == Kind::layers) {
      step.layers.layers.clear();
      for (const Port port : edges)
        if (const void* layer = value_at(slot, port))
          step.layers.layers.push_back({layer, graph_.output(port).type});
      argument = &step.layers;
    } else {
      argument =
          input.type.name == Record::kPortType ? join(edges, slot, step.joined) : value_at(slot, edges[0]);
      if (argument == nullptr) return false;
    }
  }
  return true;
}

std::optional<std::string> NodeRunner::run(Slot& slot, Clock::time_point start) {
  Step& step = slot.steps[position_];
  const bool stateful = node_.stateful();
  std::optional<std::string> fatal;
  if (inputs_allow(slot, step) && gather(slot, step)) {
    step.running_since.store(start.time_since_epoch().count(), std::memory_order_relaxed);
    step.called = true;
    step.failed = false;
    step.verdict.inherit(node_.caveat);
    try {
      const bool new_clip = stateful && std::exchange(clip_, slot.sample.clip) != slot.sample.clip;
      if (new_clip) node_.node->reset();
      Context context{.sample = slot.sample,
                      .verdict = step.verdict,
                      .after_error = stateful && std::exchange(missed_error_, false) && !new_clip,
                      .arguments = step.arguments.data(),
                      .capture = slot.capture.get(),
                      .outputs = step.outputs,
                      .wanted = wanted_.load(std::memory_order_relaxed)};
      node_.type->call(*node_.node, context);
    } catch (const Fatal& error) {
      fatal = node_.name + ": " + error.what();
      step.failed = true;
    } catch (...) {
      step.verdict.lower(Quality::bad, node_.name + ": " + current_error());
      step.failed = true;
    }
    step.worked = Clock::now() - start;
    step.running_since.store(0, std::memory_order_release);
  }
  if (step.failed) {
    std::ranges::fill(step.outputs, nullptr);
    if (stateful) missed_error_ = true;
  }
  return fatal;
}

}  // namespace oreflow::core
