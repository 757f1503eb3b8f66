#include "clip_writer.hpp"

#include <condition_variable>
#include <mutex>
#include <oreflow/errors.hpp>

namespace oreflow::clips {
namespace {

constexpr std::chrono::seconds kLastWords(2);
constexpr const char* kTooSlow = "the disk or the processor is too slow";

}  // namespace

struct ClipWriter::Queue {
  struct Job {
    ClipName name;
    Picture picture;
  };

  std::mutex mutex;
  std::condition_variable changed;
  std::deque<Job> jobs;  // the first stays until it is written
  std::size_t bytes = 0;
  Status status;
  bool closed = false;

  void lose(std::size_t count, const std::string& cause) {
    status.lost += count;
    status.trouble = cause;
  }

  void work(const Keep& keep) {
    std::unique_lock lock(mutex);
    while (true) {
      changed.wait(lock, [&] { return closed || !jobs.empty(); });
      if (closed) return;
      const Job job = jobs.front();
      lock.unlock();
      std::optional<std::string> failure;
      try {
        keep(job.name, job.picture);
      } catch (...) {
        failure = current_error();
      }
      lock.lock();
      if (closed) return;
      jobs.pop_front();
      bytes -= job.picture.bytes();
      if (failure) lose(1, *failure);
      if (!failure && jobs.empty()) status.trouble.clear();
      changed.notify_all();
    }
  }
};

ClipWriter::ClipWriter(Keep keep, std::size_t most_bytes, bool patient)
    : queue_(std::make_shared<Queue>()),
      most_bytes_(most_bytes),
      patient_(patient),
      thread_([queue = queue_, keep = std::move(keep)] { queue->work(keep); }) {}

void ClipWriter::add(const ClipName& name, const Picture& picture) {
  std::unique_lock lock(queue_->mutex);
  const auto has_room = [&] {
    return queue_->jobs.empty() || queue_->bytes + picture.bytes() <= most_bytes_;
  };
  if (patient_) queue_->changed.wait(lock, has_room);
  if (!has_room()) return queue_->lose(1, kTooSlow);
  queue_->jobs.push_back({name, picture});
  queue_->bytes += picture.bytes();
  queue_->changed.notify_all();
}

ClipWriter::Status ClipWriter::status() const {
  const std::scoped_lock lock(queue_->mutex);
  return queue_->status;
}

void ClipWriter::finish() {
  if (!thread_.joinable()) return;
  std::unique_lock lock(queue_->mutex);
  const auto is_written = [&] { return queue_->jobs.empty(); };
  if (patient_) queue_->changed.wait(lock, is_written);
  const bool written = queue_->changed.wait_for(lock, kLastWords, is_written);
  if (!written) queue_->lose(queue_->jobs.size(), kTooSlow);
  queue_->jobs.clear();
  queue_->closed = true;
  queue_->changed.notify_all();
  lock.unlock();
  if (written)
    thread_.join();
  else
    thread_.detach();
}

}  // namespace oreflow::clips
