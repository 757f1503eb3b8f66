#include "ffmpeg/stream_camera.hpp"
#include "url.hpp"

namespace oreflow::video {
namespace {

constexpr std::size_t kLongestCredentials = 127;  // FFmpeg would cut them short

class RtspCamera : public StreamCamera {
 public:
  void check(const CameraAddress& address) const override {
    check_has_host(address);
    if (!address.certificate.empty())
      throw std::invalid_argument("FFmpeg cannot check the certificate of an RTSP camera");
  }

  void connect(const CameraAddress& address, const std::stop_token& stop) override {
    if (credentials_of(address).size() > kLongestCredentials)
      throw std::runtime_error("user and password are too long for RTSP");
    // Over TCP nothing is lost on the way, and no port is opened here.
    Options options{{"protocol_whitelist", address.scheme == "rtsps" ? "tls,tcp" : "tcp"},
                    {"rtsp_transport", "tcp"},
                    {"allowed_media_types", "video"}};
    const int status = open("rtsp", url_of(address), options, stop);
    if (was_led_away())
      throw std::runtime_error("the camera redirects to another host, which is not followed");
    if (status == AVERROR_INVALIDDATA) throw std::runtime_error("no RTSP video comes from that address");
    if (status < 0) throw std::runtime_error(camera_error_text(status));
  }
};

OREFLOW_SERVICE(RtspCamera, "camera.rtsp", "RTSP cameras, with FFmpeg");
OREFLOW_SERVICE(RtspCamera, "camera.rtsps", "RTSP cameras over TLS, with FFmpeg");

}  // namespace
}  // namespace oreflow::video
