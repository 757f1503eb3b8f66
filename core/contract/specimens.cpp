#include "contract/specimens.hpp"

#include <fmt/format.h>

#include <oreflow/bubbles.hpp>

#include "learning/files.hpp"

namespace oreflow::core {
namespace {

constexpr int kTile = 24;
constexpr int kOrdinary = 6;
const cv::Size kUsual(320, 240);

// Bright domes on a grid, each a bubble, with noise.
Bubbles tiles(cv::Size size, int seed) {
  cv::Mat picture(size, CV_8UC3);
  cv::Mat labels(size, CV_16U);
  cv::RNG random(seed + 1);
  const int tile = kTile + 2 * seed;
  const int across = (size.width + tile - 1) / tile;
  for (int y = 0; y < size.height; ++y) {
    for (int x = 0; x < size.width; ++x) {
      const double dome = std::sin(M_PI * (x % tile) / tile) * std::sin(M_PI * (y % tile) / tile);
      const auto grey = cv::saturate_cast<uchar>(30 + (230 - 10 * seed) * dome + random.gaussian(4));
      picture.at<cv::Vec3b>(y, x) = {grey, grey, static_cast<uchar>(grey * 0.9)};
      labels.at<std::uint16_t>(y, x) = 1 + y / tile * across + x / tile;
    }
  }
  return {Frame(picture), labels, labels.at<std::uint16_t>(size.height - 1, size.width - 1)};
}

Bubbles without_bubbles(const Frame& frame) { return {frame, cv::Mat::zeros(frame.size(), CV_16U), 0}; }

Record record_of(double x) { return {{0, x}, {1, std::sin(3 * x)}, {2, 1 + x * x}}; }

Specimen specimen(std::string name, const Bubbles& bubbles, Record record, bool ordinary = false) {
  return {std::move(name),
          ordinary,
          {{Frame::kPortType, std::make_shared<const Frame>(bubbles.frame)},
           {Bubbles::kPortType, std::make_shared<const Bubbles>(bubbles)},
           {Record::kPortType, std::make_shared<const Record>(std::move(record))}}};
}

std::string pixels_digest(const cv::Mat& pixels) {
  const cv::Mat contiguous = pixels.clone();
  return digest({contiguous.ptr<char>(), contiguous.total() * contiguous.elemSize()});
}

}  // namespace

std::vector<Specimen> specimens() {
  std::vector<Specimen> all;
  all.reserve(kOrdinary);
  for (int seed = 0; seed < kOrdinary; ++seed)
    all.push_back(specimen("an ordinary frame", tiles(kUsual, seed), record_of(seed / 2.0 - 1), true));
  for (const cv::Size size : {cv::Size(1, 1), {2, 3}, {17, 1}, {1, 33}, {333, 211}})
    all.push_back(
        specimen(fmt::format("a frame of {}x{}", size.width, size.height), tiles(size, 0), record_of(1e12)));
  all.push_back(specimen("a black frame, no bubbles and empty cells",
                         without_bubbles(Frame(cv::Mat::zeros(kUsual, CV_8UC3))), {}));
  all.push_back(specimen("a white frame in grey levels",
                         without_bubbles(Frame(cv::Mat(kUsual, CV_8U, cv::Scalar(255)))), record_of(0)));
  cv::Mat mask = cv::Mat::zeros(91, 123, CV_8U);
  mask(cv::Rect(5, 7, 40, 31)) = 255;
  all.push_back(specimen("a region cut from a frame",
                         without_bubbles(tiles(kUsual, 0).frame.within({{13, 9}, mask.size()}, mask)),
                         record_of(0)));
  return all;
}

Columns specimen_columns() { return {{"x"}, {"y"}, {"z"}}; }

Dataset specimen_dataset(Task task) {
  Dataset data{.features = names_of(specimen_columns()), .rows = 60, .task = task, .target = "target"};
  if (task == Task::classification) data.classes = {"low", "high"};
  for (std::size_t row = 0; row < data.rows; ++row) {
    const double x = static_cast<double>(row) / 15 - 2;
    const Record record = record_of(x);
    for (std::size_t column = 0; column < data.features.size(); ++column)
      data.values.push_back(*record[column].number());
    if (task == Task::classification)
      data.labels.push_back(x > 0 ? 1 : 0);
    else
      data.targets.push_back(2 * x + 1);
    data.parts.push_back(static_cast<int>(row % 5));
  }
  return data;
}

std::string payload_digest(const PortType& type, const Value& payload, std::size_t columns) {
  if (!payload) return "skip";
  if (type.name == Frame::kPortType) {
    const auto& frame = *static_cast<const Frame*>(payload.get());
    return pixels_digest(frame.bgr()) + pixels_digest(frame.gray());
  }
  if (type.name == Bubbles::kPortType)
    return pixels_digest(static_cast<const Bubbles*>(payload.get())->labels);
  if (type.name == Record::kPortType) {
    std::string text;
    for (std::size_t i = 0; i < columns; ++i) {
      const Cell& cell = (*static_cast<const Record*>(payload.get()))[i];
      if (cell.number()) text += fmt::format("{}", *cell.number());
      if (cell.text() != nullptr) text += *cell.text();
      if (cell.vector() != nullptr) text += fmt::format("{}", fmt::join(*cell.vector(), " "));
      text += ",";
    }
    return text;
  }
  return "";
}

}  // namespace oreflow::core
