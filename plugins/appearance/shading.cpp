#include "shading.hpp"

#include <algorithm>

#include "tones.hpp"

namespace oreflow::appearance {
namespace {

template <class Pixel, class Value>
void halve_rows(const Pixel* upper, const Pixel* lower, int width, float* half, Value value_of) {
  for (int x = 0; x < width; ++x, upper += 2, lower += 2)
    half[x] = (value_of(upper[0]) + value_of(upper[1]) + (value_of(lower[0]) + value_of(lower[1]))) / 4;
}

cv::Size half_of(cv::Size size) { return {size.width / 2, size.height / 2}; }

}  // namespace

Shading::Shading(cv::Size size) : size_(size), values_(size.height, size.width + kPadding) {
  for (int y = 0; y < size.height; ++y) std::fill_n(values_[y] + size.width, kPadding, NAN);
}

Shading::Shading(const Frame& frame, double highlights) : Shading(half_of(frame.size())) {
  const Tones tones(frame);
  const double ceiling = std::max(highlights > 0 ? tones.quantile(1 - highlights) : Tones::kLevels, 1.0);
  const double median = std::max(tones.quantile(0.5), 1.0);
  std::array<float, Tones::kLevels> logarithms;
  for (int level = 0; level < Tones::kLevels; ++level)
    logarithms[level] = static_cast<float>(std::log(std::clamp<double>(level, 1, ceiling) / median));

  const cv::Mat& gray = frame.gray();
  const cv::Mat& mask = frame.mask();
  for (int y = 0; y < size_.height; ++y) {
    float* half = values_[y];
    halve_rows(gray.ptr(2 * y), gray.ptr(2 * y + 1), size_.width, half,
               [&](uint8_t level) { return logarithms[level]; });
    if (mask.empty()) continue;
    const uint8_t* upper = mask.ptr(2 * y);
    const uint8_t* lower = mask.ptr(2 * y + 1);
    for (int x = 0; x < size_.width; ++x, upper += 2, lower += 2)
      if (upper[0] == 0 || upper[1] == 0 || lower[0] == 0 || lower[1] == 0) half[x] = NAN;
  }
}

Shading Shading::halved() const {
  Shading half(half_of(size_));
  for (int y = 0; y < half.size_.height; ++y)
    halve_rows(row(2 * y), row(2 * y + 1), half.size_.width, half.values_[y],
               [](float value) { return value; });
  return half;
}

}  // namespace oreflow::appearance
