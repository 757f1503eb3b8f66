#include "outbox.hpp"

#include <algorithm>
#include <cmath>
#include <oreflow/errors.hpp>
#include <oreflow/waiting.hpp>
#include <utility>

namespace oreflow::spool {
namespace {

constexpr double kKeeperPeriodS = 0.25;
constexpr double kLossAlarmS = 60;  // for which the alarm outlasts the latest loss
constexpr std::size_t kBatch = 1000;

std::size_t weight_of(const Message& message) {
  return sizeof message + message.topic.size() + message.payload.size();
}

}  // namespace

Outbox::Outbox(Host& host, std::uint64_t max_disk_bytes) : host_(host) {
  try {
    const std::string path = host.state_folder() + "/outbox.sqlite";
    disk_.emplace(path, max_disk_bytes);
    last_id_ = disk_->last_id();
    dropped_earlier_ = disk_->dropped();
    if (disk_->was_damaged())
      host.log(LogLevel::warning, "the buffer was damaged, and is set aside as " + path + ".damaged");
  } catch (...) {
    host.raise_alarm("buffer", "messages wait in memory only, until the line restarts: " + current_error());
  }
  keeper_ = std::jthread([this](const std::stop_token& stop) {
    while (pause_for(kKeeperPeriodS, stop)) {
      save(steady_time_s() - kPatienceS);
      report_losses();
    }
  });
}

Outbox::~Outbox() {
  keeper_ = {};
  save(HUGE_VAL);
  const auto tell = [this](std::uint64_t count, const char* fate) {
    if (count > 0) host_.log(LogLevel::warning, std::to_string(count) + fate);
  };
  tell(disk_ ? disk_->size() : 0, " messages wait on disk for the next run");
  tell(dropped() + memory_.size(), " messages were dropped");
}

void Outbox::add(std::string topic, std::string payload) {
  const std::scoped_lock lock(memory_mutex_);
  if (payload.size() > kMaxMessageBytes) {
    ++dropped_from_memory_;
    return;
  }
  memory_.push_back({{++last_id_, std::move(topic), std::move(payload)}, steady_time_s()});
  memory_bytes_ += weight_of(memory_.back().message);
  for (; memory_bytes_ > kMaxMemoryBytes; ++dropped_from_memory_) forget_until(memory_.front().message.id);
}

std::vector<Outbox::Item> Outbox::read(std::int64_t after_id, std::size_t max_count) {
  std::vector<Item> items;
  const std::scoped_lock disk_lock(disk_mutex_);
  after_id = std::max(after_id, acknowledged_id_);
  try {
    if (disk_)
      for (Message& message : disk_->read(after_id, max_count)) items.push_back({std::move(message), true});
  } catch (...) {
    // Left as it is for the next run, so that acknowledgements of newer messages do not clear it.
    host_.raise_alarm("buffer", "messages wait in memory only, until the line restarts: " + current_error());
    disk_.reset();
  }
  const std::scoped_lock memory_lock(memory_mutex_);
  const double late_before_s = steady_time_s() - kPatienceS;
  auto fresh =
      std::ranges::upper_bound(memory_, after_id, {}, [](const Fresh& each) { return each.message.id; });
  for (; fresh != memory_.end() && items.size() < max_count; ++fresh)
    items.push_back({fresh->message, fresh->added_s < late_before_s});
  return items;
}

void Outbox::acknowledge(std::int64_t id) {
  const std::scoped_lock disk_lock(disk_mutex_);
  acknowledged_id_ = std::max(acknowledged_id_, id);
  try {
    if (disk_) disk_->acknowledge(acknowledged_id_);
  } catch (...) {
    blame_disk();
  }
  const std::scoped_lock memory_lock(memory_mutex_);
  forget_until(id);
}

std::uint64_t Outbox::size() {
  const std::scoped_lock disk_lock(disk_mutex_);
  const std::scoped_lock memory_lock(memory_mutex_);
  return (disk_ ? disk_->size() : 0) + memory_.size();
}

std::uint64_t Outbox::dropped() {
  const std::scoped_lock disk_lock(disk_mutex_);
  if (disk_) dropped_from_disk_ = disk_->dropped() - dropped_earlier_;
  const std::scoped_lock memory_lock(memory_mutex_);
  return dropped_from_disk_ + dropped_from_memory_;
}

void Outbox::forget_until(std::int64_t id) {
  for (; !memory_.empty() && memory_.front().message.id <= id; memory_.pop_front())
    memory_bytes_ -= weight_of(memory_.front().message);
}

void Outbox::save(double added_before_s) {
  for (std::vector<Message> batch;; batch.clear()) {
    const std::scoped_lock disk_lock(disk_mutex_);
    if (!disk_) return;
    {
      const std::scoped_lock memory_lock(memory_mutex_);
      const bool crowded = memory_bytes_ > kMaxMemoryBytes / 4;
      for (const Fresh& fresh : memory_) {
        if (batch.size() == kBatch || (!crowded && fresh.added_s >= added_before_s)) break;
        batch.push_back(fresh.message);
      }
    }
    if (batch.empty()) {
      if (disk_->size() == 0) absolve_disk();
      return;
    }
    try {
      disk_->push(batch);
    } catch (...) {
      return blame_disk();
    }
    absolve_disk();
    const std::scoped_lock memory_lock(memory_mutex_);
    forget_until(batch.back().id);
  }
}

void Outbox::report_losses() {
  const std::uint64_t losses = dropped();
  if (losses > reported_losses_) {
    last_loss_s_ = steady_time_s();
    host_.raise_alarm("dropping",
                      "messages have found no room in the buffer: " + std::to_string(losses) + " so far");
  } else if (losses > 0 && steady_time_s() - last_loss_s_ > kLossAlarmS) {
    host_.clear_alarm("dropping");
  }
  reported_losses_ = losses;
}

void Outbox::blame_disk() {
  disk_failed_ = true;
  host_.raise_alarm("buffer", "messages wait in memory only: " + current_error());
}

void Outbox::absolve_disk() {
  if (std::exchange(disk_failed_, false)) host_.clear_alarm("buffer");
}

}  // namespace oreflow::spool
