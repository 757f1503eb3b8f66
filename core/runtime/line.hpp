#pragma once

#include "runtime/flow.hpp"
#include "runtime/line_report.hpp"
#include "runtime/node_runner.hpp"

namespace oreflow::core {

// One output of one sample, as seen from outside. The value is null for a skip or an error.
struct Tapped {
  const Sample& sample;
  const Value& value;
  const Verdict& verdict;
  bool failed;
};

// A running graph.
class Line {
 public:
  using Listener = std::function<void(const Tapped&)>;
  // Listens until it is destroyed, which must be before the line is.
  using Tap = std::shared_ptr<void>;

  Line(Graph& graph, Scheduler& scheduler);
  ~Line();

  const Graph& graph() const { return graph_; }

  // Before it runs: lets in only some samples, numbered as they are read. The others cost no decoding.
  void keep_only(std::function<bool(const Sample&)> wanted) { wanted_ = std::move(wanted); }

  // Both throw where a node cannot start. No line's sinks should start before every source has.
  void start_source();
  void start_rest();
  // Feeds the graph until the source ends, the line fails or `stop` is called; then finishes the nodes.
  void run();
  void stop() { stop_.request_stop(); }
  // In place of `run`: finishes the nodes that have started.
  void cancel();
  // For a line that will not drain: fails it, and finishes the nodes that are not stuck.
  void give_up();

  // The listener is called on a worker, in the order of the samples, and must be quick.
  [[nodiscard]] Tap tap(Port port, Listener listener);
  LineReport report() const;
  // As a listener, but it sees every node's step of each sample, and must not throw. Null ends it.
  void observe(std::function<void(const Slot&)> observer);

  struct Call {
    std::string node;
    Clock::duration so_far;
  };
  // The node that has been running longest, or else the source.
  Call longest_call() const;

 private:
  struct Tapping {
    Port port;
    Listener listener;
  };

  void start_nodes(std::size_t count);
  void feed();
  void step(Slot& slot, std::size_t position, Clock::time_point now);
  void retire(Slot& slot);
  void fail(const std::string& why);
  void judge();
  void finish_nodes(bool succeeded);
  void update_tapped(std::size_t node);
  int calls_since(std::size_t node, Clock::time_point moment) const;

  Graph& graph_;
  Scheduler& scheduler_;
  Scheduler::Queue* queue_ = nullptr;
  std::deque<NodeRunner> runners_;
  std::function<bool(const Sample&)> wanted_;
  std::stop_source stop_;
  std::atomic<bool> failed_{false};
  std::atomic<bool> reading_{false};
  std::atomic<std::size_t> started_{0};  // nodes that started and have not finished

  mutable std::mutex report_mutex_;
  LineReport report_;
  std::mutex taps_mutex_;
  std::list<Tapping> taps_;
  std::function<void(const Slot&)> observer_;
  Flow flow_;
};

}  // namespace oreflow::core
