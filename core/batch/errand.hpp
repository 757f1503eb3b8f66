#pragma once

#include <deque>

#include "batch/servers.hpp"
#include "batch/share.hpp"
#include "runtime/scheduler.hpp"

namespace oreflow::batch {

// A worker's way through one task: it measures the clips, and stores their rows and receipts together. Clips
// that are slow or in trouble go back into the queue one by one, so that none holds up or takes the blame for
// another.
class Errand {
 public:
  static constexpr int kMostFailures = 3;
  static constexpr int kMostAttempts = 5;  // with those that ended in silence

  // What lasts from one task to the next.
  struct Bench {
    core::Environment& environment;
    std::unique_ptr<WorkQueue> queue;
    std::string worker;
    double stuck_after_s;
    core::Scheduler scheduler;          // a new one's thread would first spin for milliseconds in the old one
    std::unique_ptr<core::Graph> last;  // which keeps shared resources, such as a network, loaded
  };

  Errand(Bench& bench, const Tender& tender, const Share& share, const WorkQueue::Task& task,
         const std::stop_token& stop);

  // False where the task is malformed. Aborts the process if a clip gives no sample for `stuck_after_s`,
  // since nothing less ends a thread.
  bool carry_out();

 private:
  WorkQueue::Progress work_through(const Orders& orders);
  std::uint64_t measure(const Order& order);
  void hand_back(const Order& order);
  void hand_back_the_rest();
  void upload(std::size_t least_bytes);
  void report(WorkQueue::Progress progress);

  Bench& bench_;
  const core::Log& log_;
  const Tender& tender_;
  const Share& share_;
  const WorkQueue::Task& task_;
  const std::stop_token& stop_;
  const std::string attempt_ = random_name();
  const double began_s_ = steady_time_s();
  std::deque<Order> waiting_;

  std::mutex rows_mutex_;
  std::string rows_;
  std::uint64_t uploaded_bytes_ = 0;
};

}  // namespace oreflow::batch
