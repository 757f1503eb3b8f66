#include "preprocessing.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <sstream>

namespace oreflow::networks {
namespace {

constexpr double kWhite = 255;

bool chooses(const Metadata& metadata, const std::string& key, const char* word, const char* fallback) {
  const auto found = metadata.find(key);
  if (found == metadata.end() || found->second == fallback) return false;
  if (found->second == word) return true;
  throw std::runtime_error(
      fmt::format("its {} is '{}', and must be {} or {}", key, found->second, fallback, word));
}

}  // namespace

std::vector<double> stated_numbers(const Metadata& metadata, const std::string& key, int count,
                                   double fallback, double min, double max) {
  std::vector<double> values(count, fallback);
  const auto found = metadata.find(key);
  if (found == metadata.end()) return values;
  std::istringstream text(found->second);
  const auto reads = [&](double& value) { return text >> value && value >= min && value <= max; };
  if (!std::ranges::all_of(values, reads) || !(text >> std::ws).eof())
    throw std::runtime_error(fmt::format("its {} is '{}', and must be {} number{} from {} to {}", key,
                                         found->second, count, count == 1 ? "" : "s", min, max));
  return values;
}

Preprocessing::Preprocessing(const Dimensions& declared, const Metadata& metadata)
    : is_declared_(std::ranges::any_of(
          metadata, [](const auto& entry) { return entry.first.starts_with("oreflow."); })),
      keeps_aspect_(chooses(metadata, "oreflow.crop_mode", "center", "squash")),
      crop_share_(stated_numbers(metadata, "oreflow.crop_pct", 1, 1, 0.1, 1)[0]),
      interpolation_(chooses(metadata, "oreflow.interpolation", "bicubic", "bilinear")
                         ? Interpolation::bicubic
                         : Interpolation::bilinear) {
  read_shape(declared, metadata);
  mean_ = stated_numbers(metadata, "oreflow.mean", channels_, 0, 0, 1);
  deviation_ = stated_numbers(metadata, "oreflow.std", channels_, 1, 1e-3, 1e3);
}

void Preprocessing::read_shape(const Dimensions& declared, const Metadata& metadata) {
  const auto wrong_shape = [&](const std::string& why) {
    return std::runtime_error(fmt::format("its input has the wrong shape, {}: {}", text_of(declared), why));
  };
  const auto is_channels = [&](int axis) { return declared[axis] == 1 || declared[axis] == 3; };
  if (declared.size() != 4 || (declared[0] != 1 && declared[0] != kAnySize) ||
      !(is_channels(1) || is_channels(3)))
    throw wrong_shape("expected one picture, 1xCxHxW or 1xHxWxC, with C 1 or 3");
  channels_last_ = !is_channels(1);
  channels_ = declared[channels_last_ ? 3 : 1];
  const std::vector<double> stated = stated_numbers(metadata, "oreflow.size", 2, kAnySize, 1, kMaxSide);
  const auto side = [&](int axis) {
    const std::int64_t fixed = declared[axis + (channels_last_ ? 1 : 2)];
    const std::int64_t pixels = fixed == kAnySize ? static_cast<std::int64_t>(stated[axis]) : fixed;
    if (pixels == kAnySize) throw wrong_shape("fix its height and width, or state them in oreflow.size");
    if (pixels < 1 || pixels > kMaxSide) throw wrong_shape(fmt::format("a side must be 1 to {}", kMaxSide));
    return static_cast<int>(pixels);
  };
  size_ = {side(1), side(0)};
}

Dimensions Preprocessing::input_dimensions() const {
  if (channels_last_) return {1, size_.height, size_.width, channels_};
  return {1, channels_, size_.height, size_.width};
}

// Rounds as torchvision's Resize and CenterCrop do.
Preprocessing::Fit Preprocessing::fit(cv::Size frame) const {
  cv::Size size(cvFloor(size_.width / crop_share_), cvFloor(size_.height / crop_share_));
  if (keeps_aspect_) {
    const std::int64_t width = std::int64_t{size.height} * frame.width / frame.height;
    if (width >= size.width)
      size.width = width;
    else
      size.height = std::int64_t{size.width} * frame.height / frame.width;
  }
  const cv::Point corner(cvRound((size.width - size_.width) / 2.0),
                         cvRound((size.height - size_.height) / 2.0));
  return {size, {corner, size_}};
}

cv::Rect Preprocessing::view(cv::Size frame) const {
  const Fit fitted = fit(frame);
  const double x = static_cast<double>(frame.width) / fitted.size.width;
  const double y = static_cast<double>(frame.height) / fitted.size.height;
  const cv::Rect view(cv::Point(cvFloor(fitted.window.x * x), cvFloor(fitted.window.y * y)),
                      cv::Point(cvCeil(fitted.window.br().x * x), cvCeil(fitted.window.br().y * y)));
  return view & cv::Rect({}, frame);
}

std::vector<float> Preprocessing::input_for(const Frame& frame) const {
  cv::Mat picture = channels_ == 1 ? frame.gray() : frame.bgr();
  if (!frame.mask().empty()) {
    // Outside the region, the network gets its mean colour: the input that says least.
    cv::Mat inside(picture.size(), picture.type(),
                   cv::Scalar(mean_.back(), mean_[channels_ / 2], mean_.front()) * kWhite);
    picture.copyTo(inside, frame.mask());
    picture = inside;
  }
  const Fit fitted = fit(frame.size());
  std::vector<cv::Mat> bgr;
  cv::split(resample(picture, fitted.size, fitted.window, interpolation_), bgr);

  std::vector<float> input(size_.area() * channels_);
  for (int channel = 0; channel < channels_; ++channel)
    bgr[channels_ - 1 - channel].convertTo(cv::Mat(size_, CV_32F, &input[channel * size_.area()]), CV_32F,
                                           1 / (kWhite * deviation_[channel]),
                                           -mean_[channel] / deviation_[channel]);
  if (!channels_last_) return input;
  return cv::Mat(cv::Mat(channels_, size_.area(), CV_32F, input.data()).t()).reshape(1, 1);
}

}  // namespace oreflow::networks
