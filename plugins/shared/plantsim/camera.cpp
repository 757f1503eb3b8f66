#include "plantsim/camera.hpp"

#include <fmt/core.h>
#include <httplib.h>

#include <condition_variable>

namespace oreflow::plantsim {
namespace {

constexpr const char* kHost = "127.0.0.1";
constexpr const char* kPath = "/camera.mjpg";

}  // namespace

struct Camera::Parts {
  httplib::Server server;
  int port = 0;
  std::atomic<int> viewers{0};

  std::mutex mutex;
  std::condition_variable shown;
  std::shared_ptr<const std::string> latest;  // as a part of the stream
  bool closing = false;

  std::atomic<bool> ended{false};
  std::jthread thread;

  bool send_next(std::shared_ptr<const std::string>& sent, httplib::DataSink& sink) {
    std::unique_lock lock(mutex);
    shown.wait(lock, [&] { return closing || latest != sent; });
    if (closing) return false;
    sent = latest;
    lock.unlock();
    return sink.write(sent->data(), sent->size());
  }

  void stream(httplib::Response& response) {
    if (++viewers > kMaxViewers) {
      --viewers;
      response.status = 503;
      return;
    }
    const std::scoped_lock lock(mutex);
    response.set_content_provider(
        "multipart/x-mixed-replace; boundary=frame",
        [this, sent = latest](std::size_t /*offset*/, httplib::DataSink& sink) mutable {
          return send_next(sent, sink);
        },
        [this](bool /*success*/) { --viewers; });
  }
};

Camera::Camera(int port) : parts_(std::make_unique<Parts>()) {
  Parts& parts = *parts_;
  parts.server.Get(kPath, [&parts](const httplib::Request& /*request*/, httplib::Response& response) {
    parts.stream(response);
  });
  // Its default, SO_REUSEPORT, would let two simulators share a port.
  parts.server.set_socket_options([](socket_t socket) {
    const int on = 1;
    setsockopt(socket, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on);
  });
  parts.server.set_tcp_nodelay(true);
  parts.port = port == 0 ? parts.server.bind_to_any_port(kHost) : port;
  if (parts.port < 0 || (port != 0 && !parts.server.bind_to_port(kHost, port)))
    throw std::runtime_error(
        fmt::format("cannot listen on {}:{}: choose another --camera-port", kHost, port));
  parts.thread = std::jthread([&parts] {
    parts.server.listen_after_bind();
    parts.ended = true;
  });
}

Camera::~Camera() {
  {
    const std::scoped_lock lock(parts_->mutex);
    parts_->closing = true;
  }
  parts_->shown.notify_all();
  // It does not hear a stop that comes before it runs.
  while (!parts_->server.is_running() && !parts_->ended)
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
  parts_->server.stop();
}

std::string Camera::uri() const { return fmt::format("http://{}:{}{}", kHost, parts_->port, kPath); }

bool Camera::is_watched() const { return parts_->viewers > 0; }

void Camera::show(const std::string& jpeg, double time_s) {
  auto part = std::make_shared<const std::string>(fmt::format(
      "--frame\r\nContent-Type: image/jpeg\r\nContent-Length: {}\r\nX-Timestamp: {:.6f}\r\n\r\n{}\r\n",
      jpeg.size(), time_s, jpeg));
  {
    const std::scoped_lock lock(parts_->mutex);
    parts_->latest = std::move(part);
  }
  parts_->shown.notify_all();
}

}  // namespace oreflow::plantsim
