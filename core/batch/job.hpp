#pragma once

#include "batch/assembler.hpp"
#include "batch/crier.hpp"
#include "batch/rows.hpp"
#include "runtime/running.hpp"

namespace oreflow::batch {

// A line over an archive, whose clips workers measure. Their results stay on the servers until all is
// written, so the same job, started again, asks only for the rest.
class Job final : public core::Running {
 public:
  struct Options {
    Connect connect;
    std::string model_id;
    Names observed;  // record outputs that the observer reads, as "node.output"
    Assembler::Observer observer;
  };

  // Throws GraphErrors where the graph or its input cannot be shared out.
  Job(core::Graph& graph, core::Environment& environment, Options options);

  void start() override;
  bool wait_for(core::Clock::duration patience) override;
  void stop() override { thread_.request_stop(); }
  void give_up() override {}
  std::vector<core::LineReport> reports() const override;

 private:
  void run(const std::stop_token& stop);
  void gather(const std::stop_token& stop);
  std::string open_queue(const std::stop_token& stop);
  void call_workers(std::string queue, const std::stop_token& stop);
  void watch_queue(const std::stop_token& stop);
  bool take_receipts(double patience_s, const std::stop_token& stop);
  void note(const Receipt& receipt);
  void order_missing(const std::stop_token& stop);
  void watch_workers(const std::stop_token& stop);
  void assemble(const Order& order, const Receipt& receipt, const std::stop_token& stop);
  std::string_view fetch(const std::string& key, const std::stop_token& stop);
  void tidy_up(bool with_results);

  core::Graph& graph_;
  core::Log log_;
  Connect connect_;
  Tender tender_;
  RowFormat format_;
  Assembler assembler_;
  std::vector<Order> orders_;

  // Of the job's thread.
  std::unique_ptr<WorkQueue> queue_;
  std::unique_ptr<WorkQueue> crier_queue_;
  std::optional<Crier> crier_;
  std::map<std::string, std::optional<Receipt>> receipts_;  // by key, for each order
  std::string piece_key_;                                   // of the one last fetched
  std::string piece_;
  std::size_t failed_ = 0;
  std::size_t malformed_ = 0;
  bool results_are_damaged_ = false;
  double advanced_s_ = 0;
  double looked_s_ = 0;   // for the queue
  double reached_s_ = 0;  // it
  double told_s_ = 0;

  mutable std::mutex mutex_;
  std::condition_variable changed_;
  std::size_t clips_done_ = 0;
  std::uint64_t samples_done_ = 0;
  std::optional<std::string> failure_;
  bool ended_ = false;
  std::jthread thread_;
};

}  // namespace oreflow::batch
