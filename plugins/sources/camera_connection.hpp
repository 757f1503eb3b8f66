#pragma once

#include <memory>
#include <oreflow/camera.hpp>
#include <thread>

namespace oreflow::sources {

// Reads a camera on a thread of its own, so that no buffer fills and no caller hangs with it.
class CameraConnection {
 public:
  struct Arrival {
    Exposure exposure;
    double steady_s;
  };

  struct News {
    std::optional<Arrival> arrival;
    std::optional<std::string> failure;  // after the last arrival
    std::optional<double> heard_s;       // when anything last came
    std::uint64_t dropped = 0;           // since the last news, because nobody asked
  };

  CameraConnection(std::unique_ptr<Camera> camera, const CameraAddress& address);
  CameraConnection(const CameraConnection&) = delete;
  CameraConnection& operator=(const CameraConnection&) = delete;
  // A thread that does not end promptly is left to end by itself.
  ~CameraConnection();

  // Waits at most that long for an arrival or a failure.
  News wait(double patience_s, const std::stop_token& stop);
  void hang_up() { thread_.request_stop(); }
  bool has_ended() const;

 private:
  struct Mailbox;

  std::shared_ptr<Mailbox> mailbox_;
  std::jthread thread_;
};

}  // namespace oreflow::sources
