#pragma once

#include <condition_variable>
#include <list>

#include "batch/servers.hpp"
#include "batch/share.hpp"

namespace oreflow::batch {

// Measures clips for every job that asks for one of its shares.
class Worker {
 public:
  static constexpr int kMostFailures = 3;
  static constexpr int kMostAttempts = 5;  // with those that ended in silence

  struct Options {
    Connect connect;
    std::string input;  // where this machine has the archive; by default where the job says
    int threads = 1;
    double stuck_after_s = 0;
  };

  Worker(std::vector<Share> shares, core::Environment& environment, Options options);

  // Until a stop request. Aborts the process if a clip gives no sample for `stuck_after_s`, since nothing
  // less ends a thread.
  void run(const std::stop_token& stop);

 private:
  struct Contract {
    Tender tender;
    const Share* share = nullptr;
    std::string refusal;
    double offered_s = 0;
  };

  void answer_offers(const std::stop_token& stop);
  Contract consider(Tender tender);
  std::optional<Contract> next_contract(const std::stop_token& stop);
  void carry_out(const Contract& contract, const WorkQueue::Task& task, const std::stop_token& stop);
  void measure(const Contract& contract, const Order& order, const WorkQueue::Task& task, Receipt& receipt,
               const std::stop_token& stop);
  void report(const WorkQueue::Task& task, WorkQueue::Progress progress);
  void skip_malformed();

  const std::vector<Share> shares_;
  core::Environment& environment_;
  const Options options_;
  const std::string name_;
  std::unique_ptr<WorkQueue> queue_;
  std::unique_ptr<WorkQueue> offers_;
  core::Plant last_;  // which keeps shared resources, such as a network, loaded
  std::atomic<bool> busy_ = false;
  std::atomic<std::uint64_t> malformed_ = 0;

  std::mutex mutex_;
  std::condition_variable_any offered_;
  std::list<Contract> contracts_;  // the first is served next
};

}  // namespace oreflow::batch
