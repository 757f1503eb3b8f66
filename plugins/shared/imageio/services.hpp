// Codecs with heavy dependencies. Each lies in a plugin that is loaded when first asked for.
#pragma once

#include <functional>
#include <opencv2/core/mat.hpp>
#include <optional>
#include <oreflow/host.hpp>
#include <oreflow/service.hpp>

#include "imageio/formats.hpp"

namespace oreflow::imageio {

// The still formats other than JPEG and PNG.
class PictureDecoder : public Service {
 public:
  static constexpr const char* kInterface = "oreflow.picture_decoder/1";
  static constexpr const char* kName = "pictures.decode";

  // Upright BGR or grey, of 8 or 16 bits.
  virtual cv::Mat decode(Bytes content) const = 0;
};

struct VideoFrame {
  std::optional<double> time_s;  // from the first frame; empty where the file holds no times
  bool follows_damage = false;   // it may be predicted from a damaged frame
  // Converts to upright BGR, on any thread. Throws for a damaged frame.
  std::function<cv::Mat()> picture;
};

class VideoReader : public Service {
 public:
  static constexpr const char* kInterface = "oreflow.video_reader/1";
  static constexpr const char* kName = "video.read";

  // Gives the likely number of frames, where the file tells.
  virtual std::optional<std::uint64_t> open(const std::string& path) = 0;
  // Empty at the end. A file that is cut short ends with a damaged frame.
  virtual std::optional<VideoFrame> read() = 0;
};

class VideoWriter : public Service {
 public:
  static constexpr const char* kInterface = "oreflow.video_writer/1";
  static constexpr const char* kName = "video.write";

  // The extension chooses the container. A `streamed` file plays even if it is never closed.
  virtual void open(const std::string& path, const std::string& extension, bool streamed) = 0;
  // All frames have one even size, and times that rise from 0.
  virtual void write(const cv::Mat& bgr, double time_s) = 0;
  virtual void close() = 0;
};

template <class Interface>
std::unique_ptr<Interface> require(Host& host) {
  auto service = host.service<Interface>(Interface::kName);
  if (!service) throw std::runtime_error(std::string("no plugin provides ") + Interface::kName);
  return service;
}

}  // namespace oreflow::imageio
