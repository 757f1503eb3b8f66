#pragma once

#include <functional>
#include <opencv2/core/mat.hpp>
#include <optional>
#include <oreflow/service.hpp>
#include <stop_token>
#include <string>

namespace oreflow {

// "scheme://user:password@host/path?query", or "scheme:path?query".
struct CameraAddress {
  std::string scheme;
  std::string user;      // percent signs are decoded
  std::string password;  // likewise
  std::string host;      // with its port, if one is given
  std::string path;
  std::string query;
  std::string certificate;  // a file to trust in place of the system's authorities
};

struct Exposure {
  std::optional<double> time_s;  // on the camera's own clock, from any moment
  // Gives 8-bit BGR or grey, on a worker and perhaps after the camera is gone. It is never called for a
  // dropped frame, so the costly part belongs here.
  std::function<cv::Mat()> picture;
  std::string damage;           // in place of a picture: why there is none
  bool follows_damage = false;  // it may be predicted from a damaged frame
};

// One connection to a camera, as the service "camera." + its scheme. `source.frames` adds time-outs,
// reconnection, capture times, bad rows and the alarm. Each connection gets a new instance and a thread of
// its own. Calls may block until `stop` is requested; an exception ends the connection.
class Camera : public Service {
 public:
  static constexpr const char* kInterface = "oreflow.camera/1";

  // While the graph is checked: throws where the address is wrong, and opens nothing.
  virtual void check(const CameraAddress& address) const = 0;
  virtual void connect(const CameraAddress& address, const std::stop_token& stop) = 0;
  // Empty where something came that is no picture yet, as before a key frame.
  virtual std::optional<Exposure> next() = 0;
};

}  // namespace oreflow
