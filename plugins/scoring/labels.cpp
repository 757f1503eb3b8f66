#include <fmt/core.h>

#include <filesystem>
#include <fstream>
#include <opencv2/imgproc.hpp>
#include <oreflow/bubbles.hpp>
#include <oreflow/errors.hpp>
#include <oreflow/node.hpp>
#include <unordered_map>

#include "imageio/png.hpp"
#include "imageio/services.hpp"

namespace oreflow::scoring {
namespace {

namespace fs = std::filesystem;

// Each value, or each colour, is one object, and black is none. An 8-bit picture of one value is a plain
// mask, whose objects are its connected parts.
Bubbles objects_in(const cv::Mat& picture, const Frame& frame) {
  Bubbles objects{frame, cv::Mat::zeros(picture.size(), CV_16U)};
  std::unordered_map<std::uint64_t, std::uint16_t> numbers;
  for (int y = 0; y < picture.rows; ++y) {
    for (int x = 0; x < picture.cols; ++x) {
      std::uint64_t value = 0;
      std::memcpy(&value, picture.ptr(y, x), picture.elemSize());
      if (value != 0)
        objects.labels.at<std::uint16_t>(y, x) = numbers.try_emplace(value, numbers.size() + 1).first->second;
    }
    if (numbers.size() > UINT16_MAX) throw std::runtime_error("it has more than 65535 objects");
  }
  objects.count = static_cast<int>(numbers.size());
  if (objects.count == 1 && picture.depth() == CV_8U)
    objects.count = cv::connectedComponents(objects.labels > 0, objects.labels, 4, CV_16U) - 1;
  return objects;
}

struct Labels : Node {
  Param<std::string> path{this, "path", kRequired,
                          "folder of label images, named and placed as the frames are, or one such image",
                          Scope::site};

  void start() override {
    if (!fs::exists(*path)) throw std::runtime_error("there is no " + *path);
  }

  // A score that passed over some frames would mislead, so every fault ends the line.
  Bubbles operator()(const Frame& frame, Context& context) const {
    const fs::path file = file_for(context.sample);
    try {
      const cv::Mat picture = decode(file);
      if (picture.size() != frame.size())
        throw std::runtime_error(fmt::format("it is {}x{}, but the frame {} is {}x{}", picture.cols,
                                             picture.rows, context.sample.source, frame.size().width,
                                             frame.size().height));
      return objects_in(picture, frame);
    } catch (const std::exception&) {
      throw Fatal(file.string() + ": " + current_error());
    }
  }

 private:
  fs::path file_for(const Sample& sample) const {
    if (!fs::is_directory(*path)) {
      if (sample.sequence > 0) throw Fatal(*path + " is one label image, but there are several frames");
      return *path;
    }
    const std::string stem = fs::path(*path) / sample.file_stem;
    for (const char* suffix : {"", "_mask", "_masks", "_label", "_labels"})
      for (const char* extension : {".png", ".PNG", ".tif", ".tiff", ".TIF", ".bmp", ".pgm"})
        if (fs::path file = stem + suffix + extension; fs::is_regular_file(file)) return file;
    throw Fatal(
        fmt::format("{} has no label image: expected {}.png, or a TIFF, BMP or PGM", sample.source, stem));
  }

  cv::Mat decode(const fs::path& file) const {
    if (fs::file_size(file) > Frame::kMaxPixels * 9)
      throw std::runtime_error("it is too large to be one picture");
    std::ifstream stream(file, std::ios::binary);
    if (!stream) throw std::runtime_error("it cannot be read");
    const std::vector<std::uint8_t> content(std::istreambuf_iterator<char>(stream), {});
    const imageio::StillFormat format = imageio::format_of(content);
    if (format == imageio::StillFormat::png) return imageio::decode_png(content);
    if (format == imageio::StillFormat::unknown || format == imageio::StillFormat::jpeg)
      throw std::runtime_error("expected a PNG, TIFF, BMP or PGM, which keep labels exactly");
    return imageio::require<imageio::PictureDecoder>(host())->decode(content);
  }
};

OREFLOW_NODE(Labels, "truth.labels", "The true bubbles of each frame, from its label image");

}  // namespace
}  // namespace oreflow::scoring
