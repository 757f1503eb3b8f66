#include "headers.hpp"

#include <algorithm>
#include <cctype>
#include <cstdlib>
#include <cstring>
#include <stdexcept>

namespace oreflow::pictures {
namespace {

using imageio::Bytes;
using Size = std::pair<long, long>;

constexpr long kHuge = 1L << 31;

struct Header {
  Bytes content;
  bool big_endian = false;

  std::uint64_t number(std::uint64_t start, unsigned bytes) const {
    if (start > content.size() || bytes > content.size() - start)
      throw std::runtime_error("the picture is truncated");
    std::uint64_t value = 0;
    for (unsigned i = 0; i < bytes; ++i)
      value = value << 8 | content[start + (big_endian ? i : bytes - 1 - i)];
    return value;
  }
};

Size of_tiff(Bytes content) {
  constexpr unsigned kWidthTag = 256;
  constexpr unsigned kHeightTag = 257;
  constexpr unsigned kShort = 3;
  constexpr unsigned kLong = 4;
  constexpr unsigned kLong8 = 16;
  const Header header{content, content[0] == 'M'};
  const unsigned word = header.number(2, 2) == '+' ? 8 : 4;  // BigTIFF or classic
  const unsigned count_bytes = word == 8 ? 8 : 2;
  const std::uint64_t directory = header.number(word, word);
  Size size;
  for (std::uint64_t i = 0; i < header.number(directory, count_bytes); ++i) {
    const std::uint64_t entry = directory + count_bytes + i * (4 + 2 * word);
    const std::uint64_t tag = header.number(entry, 2);
    if (tag != kWidthTag && tag != kHeightTag) continue;
    const std::uint64_t type = header.number(entry + 2, 2);
    const unsigned bytes = type == kShort ? 2 : type == kLong ? 4 : 8;
    // Any other kind of entry would hold the place of the size, which libtiff would follow.
    if (header.number(entry + 4, word) != 1 || bytes > word || (bytes == 8 && type != kLong8))
      throw std::runtime_error("the picture's size is not stated as TIFF requires");
    const std::uint64_t value = header.number(entry + 4 + word, bytes);
    long& side = tag == kWidthTag ? size.first : size.second;
    side = std::max<long>(side, std::min<std::uint64_t>(value, kHuge));
  }
  return size;
}

Size of_bmp(const Header& header) {
  if (header.number(14, 4) == 12) return {header.number(18, 2), header.number(20, 2)};  // OS/2's
  // A negative height means rows from the top.
  return {header.number(18, 4), std::labs(static_cast<std::int32_t>(header.number(22, 4)))};
}

Size of_webp(const Header& header) {
  constexpr unsigned k14Bits = 0x3FFF;
  switch (header.number(15, 1)) {
    case 'X':
      return {header.number(24, 3) + 1, header.number(27, 3) + 1};
    case 'L':
      return {(header.number(21, 4) & k14Bits) + 1, (header.number(21, 4) >> 14 & k14Bits) + 1};
    default:
      return {header.number(26, 2) & k14Bits, header.number(28, 2) & k14Bits};
  }
}

Size of_pnm(const Header& header) {
  std::uint64_t position = 2;
  const auto here = [&] { return static_cast<int>(header.number(position, 1)); };
  const auto next_number = [&] {
    for (bool comment = false; comment || std::isdigit(here()) == 0; ++position)
      comment = here() == '#' || (comment && here() != '\n' && here() != '\r');
    long value = 0;
    for (; std::isdigit(here()) != 0; ++position) value = std::min(value * 10 + here() - '0', kHuge);
    // OpenCV would swallow a '#' here, and read the comment as a number.
    if (std::isspace(here()) == 0) throw std::runtime_error("the picture's header is damaged");
    return value;
  };
  return {next_number(), next_number()};
}

}  // namespace

Size declared_size(Bytes content) {
  switch (imageio::format_of(content)) {
    case imageio::StillFormat::tiff:
      return of_tiff(content);
    case imageio::StillFormat::bmp:
      return of_bmp({content});
    case imageio::StillFormat::webp:
      return of_webp({content});
    case imageio::StillFormat::pnm:
      return of_pnm({content});
    default:
      throw std::runtime_error("not a picture in a known format");
  }
}

Bytes webp_exif(Bytes content) {
  if (imageio::format_of(content) != imageio::StillFormat::webp) return {};
  const Header header{content};
  for (std::uint64_t start = 12; start + 8 <= content.size();) {
    const std::uint64_t size = std::min(header.number(start + 4, 4), content.size() - start - 8);
    if (std::memcmp(&content[start], "EXIF", 4) == 0) return content.subspan(start + 8, size);
    start += 8 + size + size % 2;
  }
  return {};
}

}  // namespace oreflow::pictures
