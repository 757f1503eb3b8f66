#include "holes.hpp"

#include <algorithm>
#include <cmath>

namespace oreflow::video {
namespace {

// What a container puts between two packets, at most, unless it pads.
constexpr int kFramingBytes = 1024;
constexpr int kPayloadPerFramingByte = 8;

constexpr int kMostReordered = 17;     // frames in a decoder
constexpr double kMostMissing = 1000;  // beyond that, it is a pause in the recording

}  // namespace

void Holes::add_packet(const AVPacket& packet) {
  const bool skipped = read_up_to_ && packet.pos > *read_up_to_;
  if (skipped || (packet.flags & AV_PKT_FLAG_CORRUPT) != 0) frames_in_doubt_ = kMostReordered;
  if (packet.pos < 0) return read_up_to_.reset();
  const std::int64_t end = packet.pos + packet.size + packet.size / kPayloadPerFramingByte + kFramingBytes;
  read_up_to_ = std::max(read_up_to_.value_or(0), end);
}

std::vector<std::int64_t> Holes::missing_before(std::int64_t stamp) {
  if (stamp == AV_NOPTS_VALUE) {
    if (last_stamp_) *last_stamp_ += interval_ticks_;
    return {};
  }
  const double last = last_stamp_.value_or(stamp);
  last_stamp_ = stamp;
  if (frames_in_doubt_ == 0 || interval_ticks_ == 0) return {};
  --frames_in_doubt_;
  const double intervals = std::round((stamp - last) / interval_ticks_);
  if (intervals < 2 || intervals > kMostMissing) return {};
  std::vector<std::int64_t> missing(static_cast<std::size_t>(intervals) - 1);
  for (std::size_t i = 0; i < missing.size(); ++i)
    missing[i] = std::llround(std::lerp(last, stamp, (i + 1) / intervals));
  return missing;
}

void AviStamps::correct(AVPacket& packet) {
  if (packet.dts == AV_NOPTS_VALUE) return;
  constexpr int kChunkHeaderBytes = 8;
  const std::int64_t chunk = packet.pos - kChunkHeaderBytes;
  const AVIndexEntry* entry = nullptr;
  while ((entry = avformat_index_get_entry(stream_, entry_)) != nullptr && entry->pos < chunk) ++entry_;
  if (entry != nullptr && entry->pos == chunk)
    lost_ticks_ = std::max(lost_ticks_, entry->timestamp - packet.dts);
  packet.dts += lost_ticks_;
  if (packet.pts != AV_NOPTS_VALUE) packet.pts += lost_ticks_;
}

}  // namespace oreflow::video
