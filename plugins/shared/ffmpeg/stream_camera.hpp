#pragma once

#include <oreflow/camera.hpp>

#include "ffmpeg/ffmpeg.hpp"

namespace oreflow::video {

// What a status from a camera means to its owner.
std::string camera_error_text(int status);

// A camera that one of FFmpeg's demuxers reads.
class StreamCamera : public Camera {
 public:
  ~StreamCamera() override;
  std::optional<Exposure> next() override;

 protected:
  // Gives FFmpeg's status. Streams are not probed, since what is read for that would be stale.
  int open(const char* demuxer, const std::string& url, Options& options, const std::stop_token& stop);
  bool was_led_away() const { return led_away_; }

 private:
  bool must_give_up();
  std::optional<Exposure> decode(Owned<AVPacket> packet);
  std::optional<Exposure> receive();
  Exposure damage();
  std::optional<double> seconds(std::int64_t stamp) const;

  std::stop_token stop_;
  std::optional<double> closed_by_s_;
  std::string url_;
  const AVFormatContext* opening_ = nullptr;
  bool led_away_ = false;
  Owned<AVFormatContext> input_;
  const AVStream* stream_ = nullptr;
  Owned<AVCodecContext> decoder_;
  bool damaged_ = false;  // since the last key frame
};

}  // namespace oreflow::video
