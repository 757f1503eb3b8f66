#pragma once

#include <stop_token>

#include "runtime/line_report.hpp"
#include "runtime/node_runner.hpp"

namespace oreflow::batch {

// Runs the nodes that stay over the workers' rows, as one line would have.
class Assembler {
 public:
  // Sees every node's step of each sample, in order.
  using Observer = std::function<void(const core::Slot&)>;

  Assembler(core::Graph& graph, Observer observer);

  // Throws where a node cannot start.
  void start();
  // To be filled with the workers' steps of the next sample.
  core::Slot& slot() { return slot_; }
  // Numbers that sample, runs the nodes and clears the slot. Throws where a node ends the line.
  void complete(const std::stop_token& stop);
  // Throws where there was nothing to read or nothing could be written.
  void judge() const;
  // Finishes every node that started, and gives the first failure.
  std::optional<std::string> finish(bool succeeded);

  // From any thread.
  core::LineReport report() const;

 private:
  void feed_back();

  core::Graph& graph_;
  Observer observer_;
  std::vector<std::size_t> nodes_;
  std::deque<core::NodeRunner> runners_;  // of those
  std::size_t started_ = 0;
  core::Slot slot_;
  std::uint64_t samples_ = 0;
  std::uint64_t clip_ = 0;

  mutable std::mutex mutex_;
  core::LineReport report_;
};

}  // namespace oreflow::batch
