#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace oreflow::video {

// Cuts Motion JPEG into pictures by their own markers. FFmpeg's demuxer hides X-Timestamp, trusts
// Content-Length, and without one holds each picture until the next begins.
class JpegStream {
 public:
  static constexpr std::size_t kMostBytes = 64 << 20;

  struct Part {
    std::string jpeg;              // perhaps cut short
    std::optional<double> time_s;  // from an X-Timestamp header
  };

  // Throws where so many bytes hold no whole picture.
  void add(std::string_view bytes);
  std::optional<Part> take();

 private:
  std::optional<std::size_t> find_end();

  std::string pending_;
  std::optional<std::size_t> start_;  // of the picture, after its headers
  std::size_t searched_ = 0;
};

}  // namespace oreflow::video
