#include "picture_measures.hpp"

#include <algorithm>
#include <array>

#include "thumbnail.hpp"

namespace oreflow::features {
namespace {

constexpr int kBurntOut = 248;
constexpr int kMinSidePx = 64;

// Calls `visit(pixel, row_step)` on about 5,000 pixels of a grey level, all inside the region and
// away from the picture's border. Odd strides keep the samples off any one phase of a codec's blocks.
template <class Visit>
void sample(const Frame& frame, int level, Visit visit) {
  constexpr double kSamples = 5000;
  const cv::Mat& gray = frame.gray_level(level);
  const cv::Mat& mask = frame.mask();
  const int stride = cvRound(std::sqrt(frame.area() / (1 << 2 * level) / kSamples)) | 1;
  const auto row_step = static_cast<ptrdiff_t>(gray.step);
  for (int y = 1; y + 1 < gray.rows; y += stride) {
    const uint8_t* row = gray.ptr(y);
    const uint8_t* inside = mask.empty() ? nullptr : mask.ptr(y << level);
    for (int x = 1, end = gray.cols - 1; x < end; x += stride)
      if (inside == nullptr || inside[x << level] != 0) visit(row + x, row_step);
  }
}

// The root mean square of the second differences, which uneven light does not reach.
double detail(const Frame& frame, int level) {
  int64_t squares = 0;
  int count = 0;
  sample(frame, level, [&](const uint8_t* pixel, ptrdiff_t row_step) {
    const int across = pixel[-1] + pixel[1] - 2 * *pixel;
    const int down = pixel[-row_step] + pixel[row_step] - 2 * *pixel;
    squares += across * across + down * down;
    count += 2;
  });
  return std::sqrt(static_cast<double>(squares) / count);
}

}  // namespace

PictureMeasures measure_picture(const Frame& frame) {
  const int level = thumbnail_level(frame.uncut_size(), frame.size());
  std::array<int, 256> histogram{};
  double count = 0;
  sample(frame, std::max(level - 1, 0),
         [&](const uint8_t* pixel, ptrdiff_t /*row_step*/) { ++histogram[*pixel]; });
  for (const int pixels : histogram) count += pixels;
  if (count == 0) return {};

  PictureMeasures measures;
  double sum = 0;
  double brighter = 0;
  for (int gray = 255; gray >= 0; --gray) {
    if (brighter < 0.01 * count) measures.highlights = gray;
    brighter += histogram[gray];
    sum += static_cast<double>(gray) * histogram[gray];
    if (gray == kBurntOut) measures.glare_share = brighter / count;
  }
  measures.brightness = sum / count;
  if (frame.area() < kMinSidePx * kMinSidePx) return measures;

  // Blur takes the finest detail first, but noise hides that. The coarser ratios see through noise.
  const int middle = std::clamp(level, 2, Frame::kMaxLevel - 1);
  const double finest = detail(frame, middle - 2);
  const double fine = detail(frame, middle - 1);
  const double medium = detail(frame, middle);
  const double coarse = detail(frame, middle + 1);
  measures.contrast = medium / std::max(measures.brightness, 1.0);
  measures.grain = fine / medium;
  measures.sharpness = std::fmin(measures.grain, std::fmin(std::sqrt(finest / medium), medium / coarse));
  return measures;
}

}  // namespace oreflow::features
