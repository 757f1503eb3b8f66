#include "segmenter.hpp"

#include <fmt/core.h>

#include <opencv2/imgproc.hpp>

#include "large_bubbles.hpp"
#include "network.hpp"

namespace oreflow::networks {
namespace {

enum Field : std::uint8_t { kFroth, kDome, kRight, kDown, kFields };
constexpr int kPlanes = 4 * kFields;  // one for each pixel of a cell
// Tiles bound the network's memory. It sees a margin around each.
constexpr int kLongestTilePx = 1280;
constexpr int kTileMarginPx = 96;
constexpr double kStepsPerLogit = 20;
constexpr double kZero = 128;

int round_up(int value, int multiple) { return (value + multiple - 1) / multiple * multiple; }

int tile_side(int side, int multiple) {
  const int tiles = (side + kLongestTilePx - 1) / kLongestTilePx;
  return round_up((side + tiles - 1) / tiles, multiple);
}

struct View {
  double scale;
  int flip;  // as cv::flip takes it
};
// After the frame itself. Enlarging helps with small bubbles.
constexpr std::array<View, Segmenter::kMaxViews - 1> kMoreViews{{{1.5, -1}, {1, 1}, {1.5, 0}}};

int affordable_views(cv::Size size) {
  double left_px = 520'000 - size.area();
  int views = 1;
  for (const View& view : kMoreViews) {
    left_px -= view.scale * view.scale * size.area();
    views += left_px >= 0 ? 1 : 0;
  }
  return views;
}

const cv::Mat1b& heights_by_logit() {
  static const cv::Mat1b kTable = [] {
    cv::Mat1b heights(1, 256);
    for (int step = 0; step < heights.cols; ++step)
      heights(step) = cvRound(1 + (BubbleFields::kTop - 1) / (1 + std::exp((kZero - step) / kStepsPerLogit)));
    return heights;
  }();
  return kTable;
}

// The pixels of one field, from its four planes of cells.
cv::Mat1b unpacked(const cv::Mat1f& planes, int field) {
  const int rows = planes.rows / kPlanes;
  cv::Mat1b cells;
  planes.rowRange(4 * field * rows, 4 * (field + 1) * rows)
      .convertTo(cells, CV_8U, field < kRight ? kStepsPerLogit : BubbleFields::kUnit, kZero);
  cv::Mat1b pixels(2 * rows, 2 * planes.cols);
  for (int line = 0; line < 2; ++line) {
    const std::array<cv::Mat, 2> sides{cells.rowRange(2 * line * rows, (2 * line + 1) * rows),
                                       cells.rowRange((2 * line + 1) * rows, (2 * line + 2) * rows)};
    cv::Mat every_other_row(rows, planes.cols, CV_8UC2, pixels[line], 2 * pixels.step);
    cv::merge(sides.data(), sides.size(), every_other_row);
  }
  return pixels;
}

cv::Mat1f standardised(const cv::Mat1b& gray, const cv::Mat1b& mask, double contrast_floor) {
  cv::Scalar mean;
  cv::Scalar deviation;
  cv::meanStdDev(gray, mean, deviation, mask);
  const double gain = 1 / (deviation[0] + contrast_floor * (mean[0] + 1));
  cv::Mat1f picture;
  gray.convertTo(picture, CV_32F, gain, -gain * mean[0]);
  if (!mask.empty()) picture.setTo(0, mask == 0);
  return picture;
}

}  // namespace

Segmenter::Segmenter(const std::string& path) : digest_(digest_of(path)) {
  // With bfloat16, sizes would differ between a plant's machines.
  engine_ =
      Engine::load(path, Precision::float32, [this](const Dimensions& declared, const Metadata& metadata) {
        read_settings(declared, metadata);
        return Dimensions{1, 1, kAnySize, kAnySize};
      });
  // A trial finds damaged weights and a wrong output.
  cv::Mat1f noise(round_up(64, size_multiple_), round_up(64, size_multiple_) + size_multiple_);
  cv::RNG().fill(noise, cv::RNG::NORMAL, 0, 1);
  run(noise, [](const cv::Mat1f& planes) {
    if (!cv::checkRange(planes)) throw std::runtime_error("the network gives values that are not finite");
  });
}

void Segmenter::read_settings(const Dimensions& declared, const Metadata& metadata) {
  const auto format = metadata.find("oreflow.segmenter");
  if (format == metadata.end())
    throw std::runtime_error("it is not a segmenter: make one with `oreflow-tools train-segmenter`");
  if (format->second != "1")
    throw std::runtime_error(
        fmt::format("it is a segmenter of format '{}', and this program reads format 1", format->second));
  if (declared != Dimensions{1, 1, kAnySize, kAnySize} &&
      declared != Dimensions{kAnySize, 1, kAnySize, kAnySize})
    throw std::runtime_error(
        fmt::format("its input has the wrong shape, {}: expected 1x1x?x?, a grey picture of any size",
                    text_of(declared)));
  const auto number = [&](const std::string& key, double min, double max) {
    if (!metadata.contains(key)) throw std::runtime_error("it does not state " + key);
    return stated_numbers(metadata, key, 1, 0, min, max)[0];
  };
  const double multiple = number("oreflow.size_multiple", 2, 256);
  if (std::fmod(multiple, 2) != 0) throw std::runtime_error("its oreflow.size_multiple must be even");
  size_multiple_ = static_cast<int>(multiple);
  contrast_floor_ = number("oreflow.contrast_floor", 0.001, 1);
  const double least_froth = number("oreflow.least_froth", 0.01, 0.99);
  least_froth_logit_ = std::log(least_froth / (1 - least_froth));
  decoding_ = {.merge_ratio = number("oreflow.merge_ratio", 0, 1),
               .least_height = number("oreflow.least_height", 0, 1),
               .least_area_px = static_cast<int>(number("oreflow.least_area", 1, 1e6)),
               .least_inward = number("oreflow.least_inward", 0, 1)};
}

void Segmenter::run(const cv::Mat1f& input, const std::function<void(const cv::Mat1f&)>& read) const {
  const Dimensions expected{1, kPlanes, input.rows / 2, input.cols / 2};
  engine_->run({input[0], input.total()}, {1, 1, input.rows, input.cols},
               [&](const Dimensions& dimensions, const float* values) {
                 if (dimensions != expected)
                   throw std::runtime_error(fmt::format("its output has the wrong shape, {}: expected {}",
                                                        text_of(dimensions), text_of(expected)));
                 read(cv::Mat1f(kPlanes * input.rows / 2, input.cols / 2, const_cast<float*>(values)));
               });
}

Segmenter::Prediction Segmenter::predict(const cv::Mat1f& picture) const {
  Prediction prediction;
  for (cv::Mat1b& field : prediction) field.create(picture.size());
  const cv::Rect whole({}, picture.size());
  const cv::Size step(tile_side(picture.cols, size_multiple_), tile_side(picture.rows, size_multiple_));
  const cv::Point margin = cv::Point(1, 1) * round_up(kTileMarginPx, size_multiple_);
  for (int top = 0; top < picture.rows; top += step.height) {
    for (int left = 0; left < picture.cols; left += step.width) {
      const cv::Rect tile = cv::Rect({left, top}, step) & whole;
      const cv::Rect seen = cv::Rect(tile.tl() - margin, tile.br() + margin) & whole;
      cv::Mat1f input;
      cv::copyMakeBorder(picture(seen), input, 0, round_up(seen.height, size_multiple_) - seen.height, 0,
                         round_up(seen.width, size_multiple_) - seen.width,
                         cv::BORDER_CONSTANT | cv::BORDER_ISOLATED);
      run(input, [&](const cv::Mat1f& planes) {
        for (int field = 0; field < kFields; ++field)
          unpacked(planes, field)(tile - seen.tl()).copyTo(prediction[field](tile));
      });
    }
  }
  return prediction;
}

Segmenter::Prediction Segmenter::mean_prediction(const cv::Mat1f& picture, int views) const {
  Prediction mean = predict(picture);
  for (int done = 1; done < views; ++done) {
    const View& view = kMoreViews.at(done - 1);
    cv::Mat1f copy;
    cv::resize(picture, copy, {}, view.scale, view.scale, cv::INTER_CUBIC);
    cv::flip(copy, copy, view.flip);
    Prediction other = predict(copy);
    for (int field = 0; field < kFields; ++field) {
      cv::Mat1b back;
      cv::flip(other[field], other[field], view.flip);
      cv::resize(other[field], back, picture.size(), 0, 0, cv::INTER_AREA);
      const bool mirrored = (field == kRight && view.flip != 0) || (field == kDown && view.flip <= 0);
      const double share = 1.0 / (done + 1);
      cv::addWeighted(mean[field], 1 - share, back, mirrored ? -share : share,
                      mirrored ? 2 * kZero * share : 0, mean[field]);
    }
  }
  return mean;
}

BubbleFields Segmenter::fields_of(const cv::Mat1b& gray, const cv::Mat1b& mask, int views) const {
  BubbleFields fields(gray.size());
  const CoarseCopy coarse(gray, mask);
  if (is_blank(gray, coarse)) return fields;

  const Prediction prediction = mean_prediction(standardised(gray, mask, contrast_floor_), views);
  cv::LUT(prediction[kDome], heights_by_logit(), fields.height);
  fields.height &= prediction[kFroth] > kZero + kStepsPerLogit * least_froth_logit_;
  prediction[kRight].convertTo(fields.right, CV_8S, 1, -kZero);
  prediction[kDown].convertTo(fields.down, CV_8S, 1, -kZero);
  if (std::min(gray.cols, gray.rows) >= kShortestSideToCopyPx)
    adopt_large_bubbles(fields_of(coarse.gray, coarse.mask, 1), decoding_, fields);
  if (!mask.empty()) fields.height.setTo(0, mask == 0);
  return fields;
}

Bubbles Segmenter::segment(const Frame& frame, std::optional<int> views) const {
  // What fills the view shows too little wall to be a bubble. It is pulp.
  constexpr double kLargestShare = 0.75;
  Decoding decoding = decoding_;
  decoding.most_area_px = static_cast<int>(kLargestShare * frame.area());
  const Labelling found =
      decode(fields_of(frame.gray(), frame.mask(), views.value_or(affordable_views(frame.size()))), decoding);
  if (found.count() > UINT16_MAX)
    throw std::runtime_error(
        fmt::format("the frame has {} bubbles, and the limit is {}", found.count(), UINT16_MAX));
  cv::Mat labels;
  found.labels.convertTo(labels, CV_16U);
  return {frame, labels, found.count()};
}

}  // namespace oreflow::networks
