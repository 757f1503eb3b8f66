#include "runtime/scheduler.hpp"

#include <tbb/global_control.h>
#include <tbb/task_arena.h>
#include <tbb/task_group.h>

namespace oreflow::core {
namespace {

// They are started only when needed, but an idle TBB worker spins for longer the more slots its arena has.
constexpr int kSpareWorkers = 64;
constexpr int kWatchesPerStuckTime = 20;

}  // namespace

struct Scheduler::Queue {
  Client client;
  std::deque<Pending> waiting;
  std::condition_variable_any changed;
  std::size_t in_flight = 0;
  std::size_t admitting = 0;  // a sample can end before the call that admitted it returns
  std::uint64_t admitted = 0;
  std::uint64_t dropped = 0;
  Clock::duration served{};
  bool stuck = false;

  bool idle() const { return waiting.empty() && in_flight == 0 && admitting == 0; }
};

struct Scheduler::Workers {
  // TBB counts the main thread, which takes no tasks here.
  explicit Workers(int threads) : slots(threads + kSpareWorkers + 1), arena(slots) {}

  const int slots;
  std::unique_ptr<tbb::global_control> limit;
  int count = 0;
  tbb::task_arena arena;
  tbb::task_group admissions;

  void resize(int workers) {
    if (std::exchange(count, workers) == workers) return;
    limit = std::make_unique<tbb::global_control>(tbb::global_control::max_allowed_parallelism,
                                                  std::min(workers + 1, slots));
  }
};

Scheduler::Scheduler(int threads, Clock::duration stuck_after)
    : threads_(threads),
      permits_per_line_(2 * threads + 2),
      stuck_after_(stuck_after),
      workers_(std::make_unique<Workers>(threads)) {
  {
    // TBB warns where an arena is larger than the limit of the moment.
    const tbb::global_control roomy(tbb::global_control::max_allowed_parallelism, workers_->slots);
    workers_->arena.initialize();
    workers_->resize(threads);
  }
  watchdog_ = std::jthread([this](const std::stop_token& stop) { watch(stop); });
}

Scheduler::~Scheduler() {
  watchdog_ = {};
  in_arena([&] { workers_->admissions.wait(); });
}

void Scheduler::in_arena(const std::function<void()>& action) { workers_->arena.execute(action); }

Scheduler::Queue& Scheduler::add(Client client) {
  const std::scoped_lock lock(mutex_);
  Queue& queue = queues_.emplace_back();
  queue.client = std::move(client);
  return queue;
}

void Scheduler::remove(Queue& queue) {
  const std::scoped_lock lock(mutex_);
  queues_.remove_if([&](const Queue& other) { return &other == &queue; });
}

void Scheduler::offer(Queue& queue, Pending pending, const std::stop_token& stop) {
  Pending freed_after_unlocking;
  std::unique_lock lock(mutex_);
  if (queue.waiting.size() >= queue.client.read_ahead) {
    if (queue.client.live) {
      freed_after_unlocking = std::move(queue.waiting.front());
      queue.waiting.pop_front();
      ++queue.dropped;
    } else {
      // Woken at half, so that a fast line does not pay for a thread switch per sample.
      queue.changed.wait(lock, stop, [&] { return queue.waiting.size() <= queue.client.read_ahead / 2; });
    }
  }
  // A line that was idle is next in turn, but has saved up little.
  queue.served = std::max(queue.served, last_turn_ - stuck_after_);
  queue.waiting.push_back(std::move(pending));
  call_worker();
}

void Scheduler::release(Queue& queue, Clock::duration worked) {
  const std::scoped_lock lock(mutex_);
  // Time spent stuck was a spare worker's.
  queue.served += std::min(worked, stuck_after_);
  --queue.in_flight;
  if (queue.idle()) queue.changed.notify_all();
  call_worker();
}

void Scheduler::drain(Queue& queue, bool discard_waiting) {
  std::unique_lock lock(mutex_);
  if (discard_waiting) {
    if (queue.client.live) queue.dropped += queue.waiting.size();
    queue.waiting.clear();
  }
  queue.changed.wait(lock, [&] { return queue.idle(); });
}

std::uint64_t Scheduler::dropped(const Queue& queue) const {
  const std::scoped_lock lock(mutex_);
  return queue.dropped;
}

Scheduler::Queue* Scheduler::next_in_turn() {
  Queue* next = nullptr;
  for (Queue& queue : queues_) {
    if (queue.waiting.empty() || queue.stuck || queue.in_flight >= permits_per_line_) continue;
    if (next == nullptr || queue.served < next->served) next = &queue;
  }
  return next;
}

// Workers take enqueued tasks only when their own are done, so the choice of line is made late.
void Scheduler::call_worker() {
  if (worker_called_ || next_in_turn() == nullptr) return;
  worker_called_ = true;
  workers_->arena.enqueue(workers_->admissions.defer([this] { admit_one(); }));
}

void Scheduler::admit_one() {
  std::unique_lock lock(mutex_);
  worker_called_ = false;
  Queue* queue = next_in_turn();
  if (queue == nullptr) return;
  Pending pending = std::move(queue->waiting.front());
  queue->waiting.pop_front();
  if (queue->waiting.size() == queue->client.read_ahead / 2) queue->changed.notify_all();
  pending.sample.sequence = queue->admitted++;
  ++queue->in_flight;
  ++queue->admitting;
  last_turn_ = std::max(last_turn_, queue->served);
  call_worker();
  lock.unlock();
  queue->client.admit(std::move(pending));
  lock.lock();
  --queue->admitting;
  if (queue->idle()) queue->changed.notify_all();
}

void Scheduler::watch(const std::stop_token& stop) {
  const Clock::duration period = stuck_after_ / kWatchesPerStuckTime;
  std::condition_variable_any never;
  std::unique_lock lock(mutex_);
  while (!never.wait_for(lock, stop, period, [&] { return stop.stop_requested(); })) {
    int held = 0;
    // A line on its own starves nobody, and may be as slow as it likes.
    for (Queue& queue : queues_) {
      if (queues_.size() == 1) break;
      // The samples behind a stuck one tend to stick in the same place, so they get less patience.
      const int by_line =
          queue.client.workers_held_since(Clock::now() - (queue.stuck ? period : stuck_after_));
      queue.stuck = by_line > 0;
      held += by_line;
    }
    workers_->resize(threads_ + held);
    call_worker();
  }
}

}  // namespace oreflow::core
