#include "jpeg_stream.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <stdexcept>

#include "imageio/formats.hpp"

namespace oreflow::video {
namespace {

constexpr std::size_t kNone = std::string::npos;
constexpr std::string_view kStart = "\xFF\xD8\xFF";
constexpr std::uint8_t kStartOfImage = 0xD8;
constexpr std::uint8_t kEndOfImage = 0xD9;

bool has_length(std::uint8_t marker) { return marker >= 0xC0 && marker != 0xFF && (marker & 0xF8) != 0xD0; }

std::optional<double> time_in(std::string_view headers) {
  constexpr std::string_view kName = "x-timestamp:";
  const std::string lower = imageio::lower_case(headers);
  const std::size_t name = lower.rfind(kName);
  const std::size_t number = name == kNone ? kNone : lower.find_first_not_of(" \t", name + kName.size());
  double time_s = NAN;
  if (number != kNone) std::from_chars(&lower[number], lower.data() + lower.size(), time_s);
  return std::isfinite(time_s) ? std::optional(time_s) : std::nullopt;
}

}  // namespace

void JpegStream::add(std::string_view bytes) {
  if (pending_.size() > kMostBytes) throw std::runtime_error("64 MiB came without a whole JPEG picture");
  pending_ += bytes;
}

std::optional<JpegStream::Part> JpegStream::take() {
  if (!start_) {
    const std::size_t start = pending_.find(kStart, searched_);
    searched_ = start != kNone ? start + 2 : pending_.size() - std::min(pending_.size(), kStart.size());
    if (start == kNone) return std::nullopt;
    start_ = start;
  }
  const std::optional<std::size_t> end = find_end();
  if (!end) return std::nullopt;
  Part part{pending_.substr(*start_, *end - *start_), time_in({pending_.data(), *start_})};
  pending_.erase(0, *end);
  start_.reset();
  searched_ = 0;
  return part;
}

// Segments are stepped over, since one may hold a thumbnail.
std::optional<std::size_t> JpegStream::find_end() {
  const auto byte = [&](std::size_t offset) {
    return static_cast<std::uint8_t>(pending_[searched_ + offset]);
  };
  while (true) {
    const std::size_t next = pending_.find('\xFF', searched_);
    searched_ = next != kNone ? next : std::max(searched_, pending_.size());
    if (searched_ + 2 > pending_.size()) return std::nullopt;
    if (byte(1) == kEndOfImage) return searched_ + 2;
    if (byte(1) == kStartOfImage) return searched_;
    if (has_length(byte(1)) && searched_ + 4 > pending_.size()) return std::nullopt;
    searched_ += has_length(byte(1)) ? 2 + (byte(2) << 8 | byte(3)) : 1;
  }
}

}  // namespace oreflow::video
