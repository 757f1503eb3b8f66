extern "C" {
#include <libavutil/opt.h>
}

#include "ffmpeg/stream_camera.hpp"
#include "imageio/jpeg.hpp"
#include "jpeg_stream.hpp"
#include "url.hpp"

namespace oreflow::video {
namespace {

class HttpCamera : public Camera {
 public:
  void check(const CameraAddress& address) const override {
    check_has_host(address);
    if (!address.certificate.empty() && address.scheme != "https")
      throw std::invalid_argument("a certificate needs an https:// address");
  }

  void connect(const CameraAddress& address, const std::stop_token& stop) override {
    silence_log();
    stop_ = stop;
    const bool secure = address.scheme == "https";
    Options options{{"protocol_whitelist", secure ? "https,tls,tcp" : "http,tcp"},
                    {"max_redirects", "0"},
                    {"http_proxy", ""},  // or the environment's would be sent the password
                    {"tls_verify", "1"},
                    {"seekable", "0"},
                    {"icy", "0"}};
    if (!address.certificate.empty()) options.set("ca_file", address.certificate);
    const AVIOInterruptCB interrupt{
        [](void* token) { return static_cast<std::stop_token*>(token)->stop_requested() ? 1 : 0; }, &stop_};
    AVIOContext* stream = nullptr;
    const int status =
        avio_open2(&stream, url_of(address).c_str(), AVIO_FLAG_READ, &interrupt, options.get());
    stream_.reset(stream);
    if (status == AVERROR(EIO))
      throw std::runtime_error(secure ? "the host is unknown, redirects or has an untrusted certificate"
                                      : "the host is unknown or redirects");
    if (status < 0) throw std::runtime_error(camera_error_text(status));
    check_content_type();
  }

  std::optional<Exposure> next() override {
    std::optional<JpegStream::Part> part = parts_.take();
    if (!part) {
      const int count = avio_read_partial(stream_.get(), reinterpret_cast<unsigned char*>(buffer_.data()),
                                          static_cast<int>(buffer_.size()));
      if (count <= 0)
        throw std::runtime_error(
            camera_error_text(count == 0 || count == AVERROR(EIO) ? AVERROR_EOF : count));
      parts_.add({buffer_.data(), static_cast<std::size_t>(count)});
      return std::nullopt;
    }
    return Exposure{
        part->time_s, [jpeg = std::move(part->jpeg)] {
          return imageio::decode_jpeg({reinterpret_cast<const std::uint8_t*>(jpeg.data()), jpeg.size()});
        }};
  }

 private:
  void check_content_type() const {
    std::uint8_t* text = nullptr;
    av_opt_get(stream_.get(), "mime_type", AV_OPT_SEARCH_CHILDREN, &text);
    const std::string type = imageio::lower_case(text != nullptr ? reinterpret_cast<const char*>(text) : "");
    av_free(text);
    if (type.starts_with("text/") || (type.starts_with("video/") && type.find("jp") == std::string::npos))
      throw std::runtime_error("that address gives a page or a video file, not Motion JPEG");
  }

  std::stop_token stop_;
  Owned<AVIOContext> stream_;
  JpegStream parts_;
  std::array<char, 32 << 10> buffer_{};
};

OREFLOW_SERVICE(HttpCamera, "camera.http", "Motion JPEG over HTTP");
OREFLOW_SERVICE(HttpCamera, "camera.https", "Motion JPEG over HTTPS");

}  // namespace
}  // namespace oreflow::video
