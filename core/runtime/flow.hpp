#pragma once

#include "runtime/slot.hpp"

namespace oreflow::core {

// The TBB flow graph of one line. It decides when each step of a sample may run, and nothing else.
//
// Messages are pointers to slots. A node with several inputs has a gate before it, which counts them
// in. A stateful node also waits there for its own step of the sample before, and a node with
// feedback for the step that feeds it, so order needs neither queues nor locks. A node's task goes straight
// on to its first reader, and only the other readers get tasks of their own.
class Flow {
 public:
  // `step(slot, node, now)` must not throw. It is called for each node, and then for the position after the
  // last node, in the order of the samples.
  using Stepper = std::function<void(Slot&, std::size_t, Clock::time_point)>;
  Flow(const Graph& graph, Scheduler& scheduler, Stepper step);
  ~Flow();

  void start(Pending&& pending);
  const std::vector<Slot>& slots() const { return slots_; }

 private:
  struct Parts;
  std::vector<Slot> slots_;
  std::unique_ptr<Parts> parts_;
};

}  // namespace oreflow::core
