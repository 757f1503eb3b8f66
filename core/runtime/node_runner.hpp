#pragma once

#include "runtime/slot.hpp"

namespace oreflow::core {

// Calls one node on one sample: gathers its inputs, passes on skips and errors, and catches what it throws.
class NodeRunner {
 public:
  NodeRunner(const Graph& graph, std::size_t position);

  // Once all its inputs have run. Its time counts from `start`. Gives the message of a Fatal.
  std::optional<std::string> run(Slot& slot, Clock::time_point start = Clock::now());

  // Makes Context::wants true for an output, for as long as someone taps it.
  void set_tapped(std::uint64_t outputs) {
    wanted_.store(node_.wired_outputs | outputs, std::memory_order_relaxed);
  }

 private:
  bool inputs_allow(const Slot& slot, Step& step) const;
  bool gather(const Slot& slot, Step& step) const;
  const Record* join(const std::vector<Port>& edges, const Slot& slot, Record& joined) const;

  const Graph& graph_;
  const GraphNode& node_;
  const std::size_t position_;
  std::atomic<std::uint64_t> wanted_;
  // Of a stateful node, whose calls never overlap.
  std::optional<std::uint64_t> clip_;
  bool missed_error_ = false;
};

}  // namespace oreflow::core
