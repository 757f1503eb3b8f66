#pragma once

#include <condition_variable>
#include <list>

#include "batch/errand.hpp"

namespace oreflow::batch {

// Measures clips for every job that asks for one of its shares.
class Worker {
 public:
  struct Options {
    Connect connect;
    std::string input;  // where this machine has the archive; by default where the job says
    int threads = 1;
    double stuck_after_s = 0;
  };

  Worker(std::vector<Share> shares, core::Environment& environment, const Options& options);

  // Until a stop request.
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
  void skip_malformed();

  const std::vector<Share> shares_;
  core::Environment& environment_;
  const std::string input_;
  Errand::Bench bench_;
  std::unique_ptr<WorkQueue> offers_;
  std::atomic<bool> busy_ = false;
  std::atomic<std::uint64_t> malformed_ = 0;

  std::mutex mutex_;
  std::condition_variable_any offered_;
  std::list<Contract> contracts_;  // the first is served next
};

}  // namespace oreflow::batch
