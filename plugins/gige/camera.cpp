#include <arv.h>
#include <netdb.h>

#include <memory>
#include <oreflow/camera.hpp>
#include <oreflow/descriptor.hpp>
#include <oreflow/frame.hpp>

#include "pixel_format.hpp"
#include "settings.hpp"

namespace oreflow::gige {
namespace {

constexpr int kBuffers = 6;
constexpr guint64 kLookForStopUs = 100'000;
constexpr guint kLeastSocketBytes = 4 << 20;
constexpr guint kMostPayloadBytes = Frame::kMaxPixels * 4;

struct Unref {
  void operator()(void* object) const { g_object_unref(object); }
};
template <class T>
using Owned = std::unique_ptr<T, Unref>;

// Calls a function whose last argument is a GError**, and throws what that says.
template <class Function, class... Arguments>
auto call(const std::string& prefix, Function function, Arguments... arguments) {
  GError* error = nullptr;
  const auto check = [&] {
    const std::unique_ptr<GError, decltype(&g_error_free)> owned(error, g_error_free);
    if (error != nullptr) throw std::runtime_error(prefix + error->message);
  };
  if constexpr (std::is_void_v<decltype(function(arguments..., &error))>) {
    function(arguments..., &error);
    check();
  } else {
    auto result = function(arguments..., &error);
    check();
    return result;
  }
}

Owned<GInetAddress> inet_address(const sockaddr_in& address) {
  return Owned<GInetAddress>(g_inet_address_new_from_bytes(reinterpret_cast<const guint8*>(&address.sin_addr),
                                                           G_SOCKET_FAMILY_IPV4));
}

// Aravis's own way from a name broadcasts on every interface, so the route is asked of the kernel.
Owned<ArvDevice> open_device(const std::string& host) {
  const addrinfo wanted{.ai_family = AF_INET, .ai_socktype = SOCK_DGRAM};
  addrinfo* found = nullptr;
  if (const int status = getaddrinfo(host.c_str(), "3956", &wanted, &found); status != 0)
    throw std::runtime_error(gai_strerror(status));
  const sockaddr_in remote = *reinterpret_cast<const sockaddr_in*>(found->ai_addr);
  freeaddrinfo(found);
  const Descriptor probe(socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC, 0), "socket");
  sockaddr_in local{};
  socklen_t size = sizeof local;
  if (connect(probe.get(), reinterpret_cast<const sockaddr*>(&remote), sizeof remote) != 0 ||
      getsockname(probe.get(), reinterpret_cast<sockaddr*>(&local), &size) != 0)
    throw system_failure("no route to the camera");
  return Owned<ArvDevice>(call("the camera does not answer: ", arv_gv_device_new, inet_address(local).get(),
                               inet_address(remote).get()));
}

// Aravis fills its table of document types on first use, without a lock.
void prepare_xml_parser() {
  constexpr std::string_view kEmpty = "<RegisterDescription/>";
  [[maybe_unused]] static const Owned<ArvDomDocument> kFirst(
      arv_dom_document_new_from_memory(kEmpty.data(), kEmpty.size(), nullptr));
}

PixelFormat require_format(ArvPixelFormat code) {
  if (const auto format = pixel_format(code)) return *format;
  throw std::runtime_error(
      "the pixel format is not supported: set PixelFormat to an unpacked Mono, Bayer or RGB8");
}

Exposure exposure_of(ArvBuffer* buffer) {
  if (arv_buffer_get_status(buffer) == ARV_BUFFER_STATUS_SIZE_MISMATCH)
    return {.damage = "the frame is larger than the camera's PayloadSize"};
  if (arv_buffer_get_status(buffer) != ARV_BUFFER_STATUS_SUCCESS)
    return {.damage = "packets of the frame were lost"};
  if (arv_buffer_get_n_parts(buffer) == 0) throw std::runtime_error("the camera sends data, but no pictures");
  const PixelFormat format = require_format(arv_buffer_get_image_pixel_format(buffer));
  const int width = arv_buffer_get_image_width(buffer);
  const int height = arv_buffer_get_image_height(buffer);
  Frame::check_size(width, height);
  int padding = 0;
  arv_buffer_get_image_padding(buffer, &padding, nullptr);
  const std::size_t step = static_cast<std::size_t>(width) * CV_ELEM_SIZE(format.type) + padding;
  std::size_t size = 0;
  void* pixels = const_cast<void*>(arv_buffer_get_image_data(buffer, &size));
  if (size < step * height - padding) return {.damage = "the frame is smaller than it says"};
  const guint64 time_ns = arv_buffer_get_timestamp(buffer);
  return {time_ns != 0 ? std::optional(static_cast<double>(time_ns) * 1e-9) : std::nullopt,
          [raw = cv::Mat(height, width, format.type, pixels, step).clone(), format] {
            return develop(raw, format);
          }};
}

class GigeCamera : public Camera {
 public:
  ~GigeCamera() override {
    // One that is gone would be asked again and again.
    if (stream_ && is_ours()) arv_camera_stop_acquisition(camera_.get(), nullptr);
  }

  void check(const CameraAddress& address) const override {
    if (address.host.empty() || address.host.find(':') != std::string::npos || !address.user.empty() ||
        address.path.size() > 1)
      throw std::invalid_argument("write gige://HOST, with an IPv4 address or a name, and no user or port");
    parse_settings(address.query);
  }

  void connect(const CameraAddress& address, const std::stop_token& stop) override {
    prepare_xml_parser();
    device_ = open_device(address.host);
    if (!is_ours()) throw std::runtime_error("another program holds the camera");
    camera_.reset(call("", arv_camera_new_with_device, device_.get()));
    if (stop.stop_requested()) return;
    apply(parse_settings(address.query));
    start_stream();
  }

  std::optional<Exposure> next() override {
    Owned<ArvBuffer> buffer(arv_stream_timeout_pop_buffer(stream_.get(), kLookForStopUs));
    if (!buffer && !is_ours()) throw std::runtime_error("the camera is gone, or was restarted or taken over");
    if (!buffer) return std::nullopt;
    Exposure exposure = exposure_of(buffer.get());
    arv_stream_push_buffer(stream_.get(), buffer.release());
    return exposure;
  }

 private:
  bool is_ours() const { return arv_gv_device_is_controller(ARV_GV_DEVICE(device_.get())) != 0; }

  void apply(const Settings& settings) {
    // A program that was killed may have left it running, with its features locked.
    arv_camera_stop_acquisition(camera_.get(), nullptr);
    arv_camera_set_acquisition_mode(camera_.get(), ARV_ACQUISITION_MODE_CONTINUOUS, nullptr);
    for (const std::string& feature : settings.features)
      call(feature + ": ", arv_device_set_features_from_string, device_.get(), feature.c_str());
    if (settings.fps) call("fps: ", arv_camera_set_frame_rate, camera_.get(), *settings.fps);
    require_format(call("", arv_camera_get_pixel_format, camera_.get()));
  }

  void start_stream() {
    const guint payload = call("", arv_camera_get_payload, camera_.get());
    if (payload == 0 || payload > kMostPayloadBytes)
      throw std::runtime_error("the camera's pictures are empty or past the limit of size");
    // A packet socket would hear the whole interface.
    arv_camera_gv_set_stream_options(camera_.get(), ARV_GV_STREAM_OPTION_PACKET_SOCKET_DISABLED);
    stream_.reset(call("", arv_camera_create_stream, camera_.get(), nullptr, nullptr));
    if (!stream_) throw std::runtime_error("the camera opens no stream");
    // Aravis's own choice, one payload, leaves no room for the kernel's share of each packet.
    g_object_set(stream_.get(), "socket-buffer", ARV_GV_STREAM_SOCKET_BUFFER_FIXED, "socket-buffer-size",
                 static_cast<int>(std::max(2 * payload, kLeastSocketBytes)), nullptr);
    for (int i = 0; i < kBuffers; ++i)
      arv_stream_push_buffer(stream_.get(), arv_buffer_new_allocate(payload));
    call("", arv_camera_start_acquisition, camera_.get());
  }

  Owned<ArvDevice> device_;
  Owned<ArvCamera> camera_;
  Owned<ArvStream> stream_;
};

OREFLOW_SERVICE(GigeCamera, "camera.gige", "GigE Vision cameras, with Aravis");

}  // namespace
}  // namespace oreflow::gige
