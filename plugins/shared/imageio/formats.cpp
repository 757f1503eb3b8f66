#include "imageio/formats.hpp"

#include <algorithm>
#include <array>
#include <boost/algorithm/string/case_conv.hpp>

namespace oreflow::imageio {

using namespace std::string_view_literals;

std::string lower_case(std::string_view text) {
  return boost::to_lower_copy(std::string(text), std::locale::classic());
}

std::string extension_of(std::string_view path) {
  const std::size_t last = path.find_last_of("./");
  return last == std::string_view::npos || path[last] == '/' ? "" : lower_case(path.substr(last));
}

Medium medium_of(std::string_view path) {
  static constexpr std::array kStills{".jpg", ".jpeg", ".jpe", ".jfif", ".png", ".tif", ".tiff",
                                      ".bmp", ".webp", ".pbm", ".pgm",  ".ppm", ".pnm"};
  static constexpr std::array kVideos{".mp4", ".m4v", ".mov",  ".avi",  ".mkv",  ".webm", ".mpg",  ".mpeg",
                                      ".ts",  ".mts", ".m2ts", ".wmv",  ".asf",  ".flv",  ".mxf",  ".ogv",
                                      ".3gp", ".dav", ".y4m",  ".h264", ".h265", ".hevc", ".mjpg", ".mjpeg"};
  const std::string extension = extension_of(path);
  if (std::ranges::count(kStills, extension) > 0) return Medium::still;
  return std::ranges::count(kVideos, extension) > 0 ? Medium::video : Medium::none;
}

StillFormat format_of(Bytes content) {
  const std::string_view head(reinterpret_cast<const char*>(content.data()), content.size());
  if (head.starts_with("\xFF\xD8\xFF")) return StillFormat::jpeg;
  if (head.starts_with("\x89PNG")) return StillFormat::png;
  for (const auto magic : {"II*\0"sv, "MM\0*"sv, "II+\0"sv, "MM\0+"sv})
    if (head.starts_with(magic)) return StillFormat::tiff;
  if (head.starts_with("BM")) return StillFormat::bmp;
  if (head.size() < 3) return StillFormat::unknown;
  if (head[0] == 'P' && head[1] >= '1' && head[1] <= '6' && head[2] <= ' ') return StillFormat::pnm;
  if (head.starts_with("RIFF") && head.size() >= 12 && head.substr(8, 4) == "WEBP") return StillFormat::webp;
  return StillFormat::unknown;
}

}  // namespace oreflow::imageio
