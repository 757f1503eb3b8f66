#include "imageio/png.hpp"

#include <spng.h>

#include <memory>
#include <opencv2/imgproc.hpp>
#include <oreflow/frame.hpp>

#include "imageio/orientation.hpp"
#include "imageio/plain_png.hpp"

namespace oreflow::imageio {
namespace {

using Codec = std::unique_ptr<spng_ctx, decltype(&spng_ctx_free)>;

constexpr std::size_t kMostMetadataBytes = 64 << 20;

void check(int status) {
  if (status == SPNG_IO_EOF) throw std::runtime_error("the PNG is truncated");
  if (status != 0) throw std::runtime_error(std::string("PNG error: ") + spng_strerror(status));
}

struct Layout {
  spng_format format;
  int type;
};

Layout layout_for(const spng_ihdr& header) {
  const bool gray = header.color_type == SPNG_COLOR_TYPE_GRAYSCALE;
  if (header.bit_depth == 16)
    return gray ? Layout{SPNG_FMT_PNG, CV_16UC1} : Layout{SPNG_FMT_RGBA16, CV_16UC4};
  return gray ? Layout{SPNG_FMT_G8, CV_8UC1} : Layout{SPNG_FMT_RGB8, CV_8UC3};
}

// 0 where decode_plain_png does not apply.
int plain_channels(const spng_ihdr& header) {
  if (header.bit_depth != 8 || header.interlace_method != 0) return 0;
  if (header.color_type == SPNG_COLOR_TYPE_GRAYSCALE) return 1;
  if (header.color_type == SPNG_COLOR_TYPE_TRUECOLOR) return 3;
  return header.color_type == SPNG_COLOR_TYPE_TRUECOLOR_ALPHA ? 4 : 0;
}

// Grey is copied, or OpenCV's filters would see the spare rows around it.
cv::Mat gray_or_bgr(const cv::Mat& stored) {
  if (stored.channels() == 1) return stored.isSubmatrix() ? stored.clone() : stored;
  cv::Mat bgr;
  cv::cvtColor(stored, bgr, stored.channels() == 4 ? cv::COLOR_RGBA2BGR : cv::COLOR_RGB2BGR);
  return bgr;
}

}  // namespace

cv::Mat decode_png(Bytes content) {
  const Codec codec(spng_ctx_new(0), spng_ctx_free);
  check(spng_set_chunk_limits(codec.get(), kMostMetadataBytes, kMostMetadataBytes));
  check(spng_set_png_buffer(codec.get(), content.data(), content.size()));
  spng_ihdr header{};
  check(spng_get_ihdr(codec.get(), &header));
  Frame::check_size(header.width, header.height);
  const cv::Size size(static_cast<int>(header.width), static_cast<int>(header.height));
  if (const int channels = plain_channels(header); channels > 0)
    if (const cv::Mat plain = decode_plain_png(content, size, channels); !plain.empty())
      return gray_or_bgr(plain);
  const Layout layout = layout_for(header);
  cv::Mat stored(size, layout.type);
  check(spng_decode_image(codec.get(), stored.data, stored.total() * stored.elemSize(), layout.format, 0));
  check(spng_decode_chunks(codec.get()));  // the checksum of the last pixels comes after them
  cv::Mat picture = gray_or_bgr(stored);
  spng_exif exif{};
  if (spng_get_exif(codec.get(), &exif) != 0) return picture;
  return upright(picture, exif_orientation({reinterpret_cast<const std::uint8_t*>(exif.data), exif.length}));
}

std::string encode_png(const cv::Mat& gray16) {
  CV_Assert(gray16.type() == CV_16UC1);
  const cv::Mat pixels = gray16.isContinuous() ? gray16 : gray16.clone();
  const Codec codec(spng_ctx_new(SPNG_CTX_ENCODER), spng_ctx_free);
  check(spng_set_option(codec.get(), SPNG_ENCODE_TO_BUFFER, 1));
  // Label images are flat areas: the quickest settings pack them well.
  check(spng_set_option(codec.get(), SPNG_IMG_COMPRESSION_LEVEL, 1));
  check(spng_set_option(codec.get(), SPNG_FILTER_CHOICE, SPNG_DISABLE_FILTERING));
  spng_ihdr header{.width = static_cast<std::uint32_t>(pixels.cols),
                   .height = static_cast<std::uint32_t>(pixels.rows),
                   .bit_depth = 16,
                   .color_type = SPNG_COLOR_TYPE_GRAYSCALE};
  check(spng_set_ihdr(codec.get(), &header));
  check(spng_encode_image(codec.get(), pixels.data, pixels.total() * pixels.elemSize(), SPNG_FMT_PNG,
                          SPNG_ENCODE_FINALIZE));
  std::size_t size = 0;
  int status = 0;
  const std::unique_ptr<void, decltype(&free)> data(spng_get_png_buffer(codec.get(), &size, &status), free);
  check(status);
  return {static_cast<const char*>(data.get()), size};
}

}  // namespace oreflow::imageio
