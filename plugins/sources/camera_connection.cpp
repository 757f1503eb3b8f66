#include "camera_connection.hpp"

#include <condition_variable>
#include <deque>
#include <mutex>
#include <oreflow/errors.hpp>
#include <oreflow/waiting.hpp>
#include <utility>

namespace oreflow::sources {
namespace {

using Seconds = std::chrono::duration<double>;

constexpr std::size_t kMostWaiting = 8;
constexpr Seconds kGoodbye(0.3);

}  // namespace

struct CameraConnection::Mailbox {
  std::mutex mutex;
  std::condition_variable_any changed;
  std::deque<Arrival> waiting;
  std::optional<std::string> failure;
  std::optional<double> heard_s;
  std::uint64_t dropped = 0;
  bool ended = false;

  void post(std::optional<Exposure> exposure) {
    const double now_s = steady_time_s();
    {
      const std::scoped_lock lock(mutex);
      heard_s = now_s;
      if (!exposure) return;
      if (waiting.size() == kMostWaiting) {
        waiting.pop_front();
        ++dropped;
      }
      waiting.push_back({std::move(*exposure), now_s});
    }
    changed.notify_all();
  }

  void fill(std::unique_ptr<Camera> camera, const CameraAddress& address, const std::stop_token& stop) {
    try {
      camera->connect(address, stop);
      while (!stop.stop_requested()) post(camera->next());
    } catch (...) {
      const std::scoped_lock lock(mutex);
      failure = current_error();
      changed.notify_all();
    }
    camera.reset();
    const std::scoped_lock lock(mutex);
    ended = true;
    changed.notify_all();
  }
};

CameraConnection::CameraConnection(std::unique_ptr<Camera> camera, const CameraAddress& address)
    : mailbox_(std::make_shared<Mailbox>()),
      thread_([mailbox = mailbox_, camera = std::move(camera), address](const std::stop_token& stop) mutable {
        mailbox->fill(std::move(camera), address, stop);
      }) {}

CameraConnection::~CameraConnection() {
  hang_up();
  std::unique_lock lock(mailbox_->mutex);
  if (!mailbox_->changed.wait_for(lock, kGoodbye, [&] { return mailbox_->ended; })) thread_.detach();
}

CameraConnection::News CameraConnection::wait(double patience_s, const std::stop_token& stop) {
  Mailbox& box = *mailbox_;
  std::unique_lock lock(box.mutex);
  box.changed.wait_for(lock, stop, Seconds(patience_s), [&] { return !box.waiting.empty() || box.failure; });
  News news{.heard_s = box.heard_s, .dropped = std::exchange(box.dropped, 0)};
  if (box.waiting.empty()) {
    news.failure = box.failure;
  } else {
    news.arrival = std::move(box.waiting.front());
    box.waiting.pop_front();
  }
  return news;
}

bool CameraConnection::has_ended() const {
  const std::scoped_lock lock(mailbox_->mutex);
  return mailbox_->ended;
}

}  // namespace oreflow::sources
