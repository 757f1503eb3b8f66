#pragma once

#include <atomic>

#include "graph/graph.hpp"
#include "runtime/scheduler.hpp"

namespace oreflow::core {

// What one node made of one sample.
struct alignas(64) Step {
  std::atomic<int> missing{0};               // inputs, and steps of the sample before, still to come
  std::atomic<Clock::rep> running_since{0};  // 0 outside the node
  Clock::duration worked{};
  bool called = false;
  bool failed = false;  // an error; otherwise each output is a value or, where null, a skip
  Verdict verdict;
  std::vector<Value> outputs;

  struct FedBack {
    Value value;
    std::uint64_t clip = 0;
  };
  std::vector<FedBack> fed_back;  // by input
  std::vector<const void*> arguments;
  Record joined;
  Layers layers;

  void clear() {
    worked = {};
    called = failed = false;
    if (verdict.quality != Quality::good) verdict = {};
    for (Value& output : outputs) output = nullptr;
    for (FedBack& input : fed_back) input.value = nullptr;
  }
};

// A sample in flight. A line has a ring of them, one more than it has permits, so that the slot after
// the newest sample is always free to hear from it.
struct Slot {
  Sample sample;
  Value capture;
  Clock::time_point read_at;
  std::vector<Step> steps;  // by node, and one for the line's end
  Slot* next = nullptr;
};

}  // namespace oreflow::core
