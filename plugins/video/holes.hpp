#pragma once

#include <optional>
#include <vector>

#include "ffmpeg/ffmpeg.hpp"

namespace oreflow::video {

// Finds the frames that a damaged container loses whole, which FFmpeg passes over in silence. A pause in the
// times proves nothing, since rates vary: it must lie beside bytes that gave no packet.
class Holes {
 public:
  Holes() = default;  // finds none
  explicit Holes(double interval_ticks) : interval_ticks_(interval_ticks) {}

  // Of every stream, in the file's order.
  void add_packet(const AVPacket& packet);
  // The stamps of the frames that should have come since the last one asked about.
  std::vector<std::int64_t> missing_before(std::int64_t stamp);

 private:
  double interval_ticks_ = 0;
  std::optional<std::int64_t> read_up_to_;  // in bytes
  std::optional<double> last_stamp_;
  int frames_in_doubt_ = 0;
};

// FFmpeg stamps an AVI's packets by counting them, so those after a hole would come early. The index knows
// better.
class AviStamps {
 public:
  explicit AviStamps(AVStream& stream) : stream_(&stream) {}

  void correct(AVPacket& packet);

 private:
  AVStream* stream_;
  int entry_ = 0;
  std::int64_t lost_ticks_ = 0;
};

}  // namespace oreflow::video
