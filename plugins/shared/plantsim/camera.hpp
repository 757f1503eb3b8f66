#pragma once

#include <memory>
#include <string>

namespace oreflow::plantsim {

// Serves pictures as Motion JPEG on loopback, as a network camera does. A slow viewer misses some.
class Camera {
 public:
  static constexpr int kMaxViewers = 4;

  // Port 0 takes a free one. Throws where it cannot listen.
  explicit Camera(int port);
  ~Camera();

  std::string uri() const;
  bool is_watched() const;
  void show(const std::string& jpeg, double time_s);

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace oreflow::plantsim
