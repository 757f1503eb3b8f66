// Aravis's fake GigE Vision camera on 127.0.0.1. It looks at red 200, green 120 and blue 40.
#include <arv.h>
#include <netinet/in.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cstdio>
#include <string_view>

namespace {

// The bytes of two rows, as GenICam's Pixel Format Naming Convention orders them.
std::pair<std::string_view, std::string_view> rows_of(ArvPixelFormat format) {
  switch (format) {
    case ARV_PIXEL_FORMAT_BAYER_RG_8:
      return {"RG", "GB"};
    case ARV_PIXEL_FORMAT_BAYER_GR_8:
      return {"GR", "BG"};
    case ARV_PIXEL_FORMAT_BAYER_GB_8:
      return {"GB", "RG"};
    case ARV_PIXEL_FORMAT_BAYER_BG_8:
      return {"BG", "GR"};
    case ARV_PIXEL_FORMAT_RGB_8_PACKED:
      return {"RGB", "RGB"};
    case ARV_PIXEL_FORMAT_MONO_16:
      return {"RG", "RG"};  // the low byte first
    default:
      return {"G", "G"};
  }
}

void paint(ArvBuffer* buffer, void* /*data*/, guint32 /*exposure_time_us*/, guint32 /*gain*/,
           ArvPixelFormat format) {
  const auto [even, odd] = rows_of(format);
  const int row_bytes = arv_buffer_get_image_width(buffer) * ARV_PIXEL_FORMAT_BIT_PER_PIXEL(format) / 8;
  auto* byte = static_cast<guint8*>(const_cast<void*>(arv_buffer_get_data(buffer, nullptr)));
  for (int y = 0; y < arv_buffer_get_image_height(buffer); ++y) {
    for (int x = 0; x < row_bytes; ++x) {
      const char colour = (y % 2 == 0 ? even : odd)[x % even.size()];
      *byte++ = colour == 'R' ? 200 : colour == 'G' ? 120 : 40;
    }
  }
}

}  // namespace

// The camera would also listen for discovery at 255.255.255.255, on every interface. This keeps it on
// loopback.
extern "C" int bind(int fd, const sockaddr* addr, socklen_t len) noexcept {
  const sockaddr_in loopback{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
  const bool elsewhere =
      addr->sa_family == AF_INET &&
      reinterpret_cast<const sockaddr_in*>(addr)->sin_addr.s_addr != loopback.sin_addr.s_addr;
  return static_cast<int>(syscall(SYS_bind, fd, elsewhere ? static_cast<const void*>(&loopback) : addr, len));
}

int main() {
  ArvGvFakeCamera* server = arv_gv_fake_camera_new("127.0.0.1", "test");
  if (arv_gv_fake_camera_is_running(server) == 0) return 1;
  ArvFakeCamera* camera = arv_gv_fake_camera_get_fake_camera(server);
  arv_fake_camera_write_register(camera, ARV_FAKE_CAMERA_REGISTER_WIDTH, 64);
  arv_fake_camera_write_register(camera, ARV_FAKE_CAMERA_REGISTER_HEIGHT, 48);
  arv_fake_camera_set_fill_pattern(camera, paint, nullptr);
  std::puts("serving");
  std::fflush(stdout);
  pause();
}
