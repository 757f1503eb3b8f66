#include "sender.hpp"

#include <fmt/core.h>

#include <oreflow/errors.hpp>
#include <oreflow/waiting.hpp>
#include <utility>

#include "messages/record_message.hpp"

namespace oreflow::nats {
namespace {

constexpr std::size_t kMostJoined = 500;
constexpr std::size_t kJoinedBytes = 256 << 10;
constexpr std::size_t kHeaderBytes = 256;
constexpr double kLiveFlushS = 1;
constexpr double kFirstContactS = 3;
constexpr double kElectionS = 15;

}  // namespace

Sender::Sender(Host& host, Options options)
    : host_(host),
      options_(std::move(options)),
      connection_(options_.access),
      outbox_(host, options_.buffer_bytes),
      progress_s_(steady_time_s()),
      thread_([this](const std::stop_token& stop) { keep_sending(stop); }) {}

Sender::~Sender() { wait_until_below(1); }

void Sender::send(std::string payload) {
  if (payload.size() > kMaxBytes) throw std::runtime_error("the message would be larger than 1 MB");
  if (!options_.live) wait_until_below(options_.joins ? 4 * kMostJoined : 8);
  outbox_.add(run_, std::move(payload));
  const std::scoped_lock lock(mutex_);
  if (std::exchange(idle_, false)) {
    progress_s_ = steady_time_s();
    changed_.notify_all();
  }
}

void Sender::wait_until_below(std::uint64_t count) {
  const double called_s = steady_time_s();
  std::unique_lock lock(mutex_);
  while (outbox_.size() >= count) {
    const double until_s =
        options_.live ? called_s + kLiveFlushS : progress_s_ + (reached_ ? kElectionS : kFirstContactS);
    const double left_s = until_s - steady_time_s();
    if (left_s <= 0) return;
    changed_.wait_for(lock, std::chrono::duration<double>(left_s));
  }
}

// False if nothing waits. An item's topic is the run that made it.
bool Sender::send_oldest() {
  const std::size_t room = connection_.max_payload() - kHeaderBytes;
  reached_ = true;
  connection_.ensure(options_.stream);
  std::vector<spool::Outbox::Item> items = outbox_.read(0, options_.joins ? kMostJoined : 1);
  if (items.empty()) return false;
  std::string body;
  std::int64_t last_id = 0;
  for (spool::Outbox::Item& item : items) {
    const bool fits = body.size() + item.payload.size() < std::min(room, kJoinedBytes);
    if (last_id > 0 && (!fits || item.topic != items[0].topic)) break;
    if (item.late) messages::mark_late(item.payload);
    body.append(last_id > 0 ? "\n" : "").append(item.payload);
    last_id = item.id;
  }
  const std::string id = fmt::format("{}-{}-{}", items[0].topic, items[0].id, last_id);
  if (body.size() <= room)
    connection_.store(options_.stream, options_.below, body, {.MsgId = id.c_str()}, items[0].topic);
  else
    host_.raise_alarm("size", "messages are dropped, since they are larger than the servers' max_payload");
  outbox_.acknowledge(last_id);
  return true;
}

void Sender::keep_sending(const std::stop_token& stop) {
  Backoff backoff(0.1, 2);
  for (bool failing = false; !stop.stop_requested();) {
    bool sent = false;
    try {
      sent = send_oldest();
    } catch (...) {
      failing = true;
      host_.raise_alarm("servers", current_error());
      pause_for(backoff.next_s(), stop);
      continue;
    }
    backoff.reset();
    if (std::exchange(failing, false)) host_.clear_alarm("servers");
    std::unique_lock lock(mutex_);
    progress_s_ = steady_time_s();
    changed_.notify_all();
    idle_ = !sent && outbox_.size() == 0;
    changed_.wait(lock, stop, [this] { return !idle_; });
  }
}

}  // namespace oreflow::nats
