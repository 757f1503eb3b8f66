// Stills, and the names and addresses of where pictures come from.
#include <zlib.h>

#include <algorithm>
#include <cmath>
#include <opencv2/imgcodecs.hpp>
#include <oreflow/frame.hpp>
#include <oreflow/testing.hpp>

#include "harness.hpp"
#include "imageio/jpeg.hpp"
#include "imageio/png.hpp"
#include "imageio/query.hpp"
#include "imageio/services.hpp"
#include "pictures/headers.hpp"
#include "simulators/froth_options.hpp"
#include "sources/camera_address.hpp"
#include "sources/name_time.hpp"
#include "video/jpeg_stream.hpp"
#include "video/url.hpp"

namespace oreflow::fuzz {
namespace {

imageio::Bytes bytes_of(std::string_view text) {
  return {reinterpret_cast<const std::uint8_t*>(text.data()), text.size()};
}

void check_picture(const cv::Mat& picture) {
  require(accepts([&] { Frame::check_size(picture.cols, picture.rows); }), "a picture is within the limits");
  require((picture.depth() == CV_8U || picture.depth() == CV_16U) &&
              (picture.channels() == 1 || picture.channels() == 3),
          "a picture is grey or BGR, of 8 or 16 bits");
}

OREFLOW_FUZZ_TARGET(jpeg) {
  cv::Mat picture;
  if (!accepts([&] { picture = imageio::decode_jpeg(bytes_of(input)); })) return false;
  check_picture(picture);
  const Frame frame = imageio::decode_jpeg_frame(bytes_of(input));
  require(cv::norm(frame.gray(), Frame(picture).gray(), cv::NORM_INF) == 0 &&
              cv::norm(frame.bgr(), Frame(picture).bgr(), cv::NORM_INF) == 0,
          "the way through planes gives libjpeg's pixels");
  return true;
}

std::string big_endian(std::uint32_t number) {
  return {static_cast<char>(number >> 24), static_cast<char>(number >> 16), static_cast<char>(number >> 8),
          static_cast<char>(number)};
}

std::string deflated(std::string_view plain) {
  uLongf size = compressBound(plain.size());
  std::string packed(size, '\0');
  compress2(reinterpret_cast<Bytef*>(packed.data()), &size, bytes_of(plain).data(), plain.size(), 1);
  return packed.substr(0, size);
}

// Chunks parted by "||", each a type and its data. Lengths and checksums are added here, and a chunk "ROWS"
// is deflated into an "IDAT".
OREFLOW_FUZZ_TARGET(png) {
  std::string file = "\x89PNG\r\n\x1A\n";
  while (!input.empty()) {
    std::string chunk(take_until(input, "||"));
    if (chunk.starts_with("ROWS")) chunk = "IDAT" + deflated(chunk.substr(4));
    file.append(big_endian(chunk.size() - 4)).append(chunk);
    file += big_endian(crc32(0, bytes_of(chunk).data(), chunk.size()));
  }
  cv::Mat picture;
  if (!accepts([&] { picture = imageio::decode_png(bytes_of(file)); })) return false;
  check_picture(picture);
  const int flags = cv::IMREAD_ANYDEPTH | (picture.channels() == 1 ? cv::IMREAD_GRAYSCALE : cv::IMREAD_COLOR);
  const cv::Mat peer = cv::imdecode(cv::Mat(1, static_cast<int>(file.size()), CV_8U, file.data()), flags);
  if (!peer.empty() && file.find("eXIf") == std::string::npos)
    require(peer.size() == picture.size() && peer.type() == picture.type() &&
                cv::norm(peer, picture, cv::NORM_INF) == 0,
            "the pixels are those that libpng reads");
  return true;
}

// TIFF, BMP, WebP and PNM.
OREFLOW_FUZZ_TARGET(other_stills) {
  testing::TestHost host;
  static const auto kDecoder = imageio::require<imageio::PictureDecoder>(host);
  cv::Mat picture;
  try {
    if (!accepts([&] { picture = kDecoder->decode(bytes_of(input)); })) return false;
  } catch (const cv::Exception&) {
    return false;
  }
  check_picture(picture);
  const auto [width, height] = pictures::declared_size(bytes_of(input));
  require(static_cast<long>(picture.total()) <= width * height, "no more is decoded than was checked");
  return true;
}

std::vector<std::string> pictures_in(std::string_view stream, std::size_t piece_bytes) {
  video::JpegStream cutter;
  std::vector<std::string> pictures;
  for (std::size_t start = 0; start < stream.size(); start += piece_bytes) {
    cutter.add(stream.substr(start, piece_bytes));
    while (const auto part = cutter.take()) pictures.push_back(part->jpeg);
  }
  return pictures;
}

OREFLOW_FUZZ_TARGET(motion_jpeg) {
  const std::vector<std::string> pictures = pictures_in(input, input.size());
  require(pictures == pictures_in(input, 1), "the pictures do not depend on how the bytes arrive");
  return !pictures.empty();
}

// It is only read: nothing connects to it.
OREFLOW_FUZZ_TARGET(camera_address) {
  CameraAddress address;
  if (input.find(':') == std::string_view::npos ||
      !accepts([&] { address = sources::parse_camera_address(std::string(input)); }))
    return false;
  accepts([&] { imageio::Query(address.query, {"fps", "live"}).whole_number("fps", {1, 1000}); });
  const std::string shown = sources::shown_name(address);
  require(std::none_of(shown.begin() + address.scheme.size(), shown.end(),
                       [](unsigned char letter) { return letter < ' '; }),
          "an address holds no control character");
  CameraAddress again;
  if (!address.user.empty() &&
      accepts([&] { again = sources::parse_camera_address(video::url_of(address)); }))
    require(again.user == address.user && again.password == address.password && again.host == address.host,
            "FFmpeg is given the same login and host");
  return true;
}

OREFLOW_FUZZ_TARGET(simulator_address) {
  simulators::FrothOptions options;
  if (!accepts([&] { options = simulators::parse_froth_uri(std::string(input)); })) return false;
  require(accepts([&] { Frame::check_size(options.size.width, options.size.height); }) && options.fps > 0 &&
              options.clips > 0 && (options.frames || options.live),
          "the options describe footage that can be made");
  return true;
}

OREFLOW_FUZZ_TARGET(name_time) {
  static const TimeZone kZone = TimeZone::named("Europe/Berlin");
  const std::optional<double> time_s = sources::time_in_name(std::string(input), kZone);
  if (!time_s) return false;
  if (*time_s > 86400 && *time_s < 4e9) {
    const std::optional<double> again = sources::time_in_name(kZone.text(*time_s), kZone);
    require(again && std::abs(*again - *time_s) < 1e-3, "a time that is printed is read back");
  }
  return true;
}

}  // namespace
}  // namespace oreflow::fuzz
