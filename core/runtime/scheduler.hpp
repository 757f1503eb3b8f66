#pragma once

#include <chrono>
#include <condition_variable>
#include <deque>
#include <functional>
#include <list>
#include <oreflow/port.hpp>
#include <oreflow/sample.hpp>
#include <thread>

namespace oreflow::core {

using Clock = std::chrono::steady_clock;

// A sample that was read and has no permit yet.
struct Pending {
  Sample sample;
  Value capture;
  Clock::time_point read_at;
};

// Shares the workers among lines. A permit is given only when a worker has nothing else to do, and
// then to the waiting line that has had the least time. That keeps few samples in flight, and lets a
// quiet line pass a flooding one.
class Scheduler {
 public:
  static constexpr int kMaxThreads = 128;

  struct Client {
    bool live = false;
    std::size_t read_ahead = 1;
    // Starts a sample, on a worker. Sequence numbers are set, but calls may overlap.
    std::function<void(Pending&&)> admit;
    // How many workers have been inside one node of the line since that moment.
    std::function<int(Clock::time_point)> workers_held_since;
  };
  struct Queue;

  // A node that runs for longer than `stuck_after` is given up on: a spare worker takes its place.
  Scheduler(int threads, Clock::duration stuck_after = std::chrono::seconds(1));
  ~Scheduler();

  std::size_t permits_per_line() const { return permits_per_line_; }
  // A flow graph belongs to the workers of the arena in which it is made.
  void in_arena(const std::function<void()>& action);

  Queue& add(Client client);
  void remove(Queue& queue);
  // From the line's own thread. A recording waits for room; a live line loses its oldest sample.
  void offer(Queue& queue, Pending pending, const std::stop_token& stop);
  // Gives back a permit.
  void release(Queue& queue, Clock::duration worked);
  // Returns when nothing waits or is in flight.
  void drain(Queue& queue, bool discard_waiting);
  std::uint64_t dropped(const Queue& queue) const;

 private:
  struct Workers;

  Queue* next_in_turn();
  void call_worker();
  void admit_one();
  void watch(const std::stop_token& stop);

  const int threads_;
  const std::size_t permits_per_line_;
  const Clock::duration stuck_after_;
  std::unique_ptr<Workers> workers_;

  mutable std::mutex mutex_;
  std::list<Queue> queues_;
  bool worker_called_ = false;
  Clock::duration last_turn_{};  // time served of the line that had the latest permit
  std::jthread watchdog_;
};

}  // namespace oreflow::core
