extern "C" {
#include <libavdevice/avdevice.h>
#include <libavutil/parseutils.h>
#include <libavutil/pixdesc.h>
}

#include <filesystem>

#include "ffmpeg/stream_camera.hpp"
#include "imageio/query.hpp"

namespace oreflow::video {
namespace {

void read_options(const std::string& text, Options& options) {
  const imageio::Query query(text, {"size", "fps", "format"});
  if (const auto fps = query.number("fps", {0.01, 1000})) options.set("framerate", std::to_string(*fps));
  if (const auto size = query.text("size")) {
    int side = 0;
    int other_side = 0;
    if (av_parse_video_size(&side, &other_side, size->c_str()) < 0)
      throw std::invalid_argument("option 'size' must be WIDTHxHEIGHT");
    options.set("video_size", *size);
  }
  if (const auto format = query.text("format")) {
    if (av_get_pix_fmt(format->c_str()) == AV_PIX_FMT_NONE &&
        avcodec_descriptor_get_by_name(format->c_str()) == nullptr)
      throw std::invalid_argument("option 'format' must be one of FFmpeg's, such as mjpeg, yuyv422 or gray");
    options.set("input_format", *format);
  }
}

class V4l2Camera : public StreamCamera {
 public:
  void check(const CameraAddress& address) const override {
    if (!address.host.empty() || address.path.empty()) throw std::invalid_argument("write v4l2:/dev/videoN");
    Options options{};
    read_options(address.query, options);
  }

  void connect(const CameraAddress& address, const std::stop_token& stop) override {
    [[maybe_unused]] static const bool kRegistered = (avdevice_register_all(), true);
    constexpr const char* kNoCamera = "that is no V4L2 camera";
    std::error_code error;
    if (!std::filesystem::is_character_file(address.path, error))
      throw std::runtime_error(error ? error.message() : kNoCamera);
    Options options{};
    read_options(address.query, options);
    const int status = open("v4l2", address.path, options, stop);
    if (status == AVERROR(ENOTTY) || status == AVERROR(ENODEV)) throw std::runtime_error(kNoCamera);
    if (status == AVERROR(EINVAL)) throw std::runtime_error("the camera does not offer that format");
    video::check(status);
  }
};

OREFLOW_SERVICE(V4l2Camera, "camera.v4l2", "USB and other V4L2 cameras, with FFmpeg");

}  // namespace
}  // namespace oreflow::video
