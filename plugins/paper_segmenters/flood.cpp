#include "flood.hpp"

#include <array>
#include <opencv2/imgproc.hpp>

namespace oreflow::paper_segmenters {

Labels flood(const Gray& relief, const Gray& markers, const Gray& mask) {
  constexpr uint16_t kOutside = UINT16_MAX;
  constexpr int kLevels = 256;
  Labels seeds;
  cv::connectedComponents(markers & mask, seeds, 8, CV_16U);
  seeds.setTo(kOutside, ~mask);
  Labels framed;
  Gray heights;
  cv::copyMakeBorder(seeds, framed, 1, 1, 1, 1, cv::BORDER_CONSTANT, kOutside);
  cv::copyMakeBorder(relief, heights, 1, 1, 1, 1, cv::BORDER_CONSTANT | cv::BORDER_ISOLATED);
  uint16_t* labels = framed[0];
  const uint8_t* height = heights[0];
  const int pixels = static_cast<int>(framed.total());
  const int width = framed.cols;

  // One queue a grey level, as linked lists through the pixels. The entries past the pixels are their heads.
  std::vector<int> next(pixels + kLevels);
  std::array<int, kLevels> last{};
  for (int level = 0; level < kLevels; ++level) last[level] = pixels + level;
  const auto enqueue = [&](int pixel, int level) { last[level] = next[last[level]] = pixel; };
  for (int pixel = 0; pixel < pixels; ++pixel)
    if (labels[pixel] != 0 && labels[pixel] != kOutside) enqueue(pixel, height[pixel]);

  for (int level = kLevels - 1; level >= 0; --level)
    for (int pixel = next[pixels + level]; pixel != 0; pixel = next[pixel]) {
      const uint16_t label = labels[pixel];
      const auto grow = [&](int neighbour) {
        if (labels[neighbour] != 0) return;
        labels[neighbour] = label;
        enqueue(neighbour, std::min<int>(height[neighbour], level));
      };
      grow(pixel - width);
      grow(pixel - 1);
      grow(pixel + 1);
      grow(pixel + width);
    }

  Labels result = framed(cv::Rect({1, 1}, relief.size()));
  result.setTo(0, ~mask);
  return result;
}

}  // namespace oreflow::paper_segmenters
