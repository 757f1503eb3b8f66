#include "working_picture.hpp"

#include <array>
#include <numeric>
#include <opencv2/imgproc.hpp>
#include <span>

namespace oreflow::paper_segmenters {
namespace {

// 255 where all of a reduced pixel lies in the region.
Gray reduced_mask(const cv::Mat& mask, cv::Size size, int level) {
  if (mask.empty()) return {size, 255};
  Gray reduced;
  const cv::Rect used = cv::Rect({}, size * (1 << level)) & cv::Rect({}, mask.size());
  cv::resize(mask(used) != 0, reduced, size, 0, 0, cv::INTER_AREA);
  return reduced == 255;
}

// Histogram equalisation whose gain is bounded, relative to the mean grey so that the light has no effect.
// Without the bound, the noise of a picture with no froth would be stretched into bubbles.
Gray equalised(const Gray& gray, const Gray& mask) {
  constexpr double kMaxGainAtMidGray = 5;
  std::array<double, 256> steps{};
  for (int y = 0; y < gray.rows; ++y)
    for (int x = 0; x < gray.cols; ++x) steps[gray(y, x)] += mask(y, x) & 1;
  const double pixels = std::max(cv::countNonZero(mask), 1);
  const double max_gain = kMaxGainAtMidGray * 128 / std::max(cv::mean(gray, mask)[0], 16.0);
  for (double& step : steps) step = std::min(step * 255 / pixels, max_gain);

  Gray table(1, 256);
  double reached = (255 - std::accumulate(steps.begin(), steps.end(), 0.0)) / 2;
  for (int value = 0; value < 256; reached += steps[value++])
    table(value) = cv::saturate_cast<uint8_t>(reached + steps[value] / 2);
  Gray result;
  cv::LUT(gray, table, result);
  result.setTo(cv::mean(result, mask), ~mask);
  return result;
}

}  // namespace

WorkingPicture::WorkingPicture(const Frame& frame) {
  while (frame.gray_level(level).total() > kMaxPixels) ++level;
  mask = reduced_mask(frame.mask(), frame.gray_level(level).size(), level);
  gray = equalised(frame.gray_level(level), mask);
}

Gray blurred(const Gray& gray, double sigma) {
  const int side = 2 * cvCeil(2 * sigma) + 1;
  Gray result;
  cv::GaussianBlur(gray, result, {side, side}, sigma, sigma, cv::BORDER_REPLICATE);
  return result;
}

Gray opened(const Gray& gray, int side) {
  Gray result;
  cv::morphologyEx(gray, result, cv::MORPH_OPEN, Gray(side, side, 1));
  return result;
}

Bubbles to_bubbles(const Frame& frame, const Labels& labels, int level) {
  constexpr int kMinPixels = 6;
  double highest = 0;
  cv::minMaxIdx(labels, nullptr, &highest);
  std::vector<int> numbers(static_cast<size_t>(highest) + 1);  // areas at first
  for (int y = 0; y < labels.rows; ++y)
    for (const uint16_t label : std::span(labels[y], labels.cols)) ++numbers[label];
  numbers[0] = 0;
  int count = 0;
  for (int& number : numbers) number = number >= kMinPixels ? ++count : 0;

  Labels whole(frame.size());
  for (int y = 0; y < whole.rows; ++y) {
    uint16_t* row = whole[y];
    if (y % (1 << level) != 0) {
      std::copy_n(whole[y - 1], whole.cols, row);
      continue;
    }
    const uint16_t* reduced = labels[std::min(y >> level, labels.rows - 1)];
    for (int x = 0, last = labels.cols - 1; x < whole.cols; ++x)
      row[x] = numbers[reduced[std::min(x >> level, last)]];
  }
  if (!frame.mask().empty()) whole.setTo(0, frame.mask() == 0);
  return {frame, whole, count};
}

}  // namespace oreflow::paper_segmenters
