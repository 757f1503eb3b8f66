#include "flood.hpp"

#include <array>
#include <bit>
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
  const std::array steps{-framed.cols, -1, 1, framed.cols};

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
      // One loop over the free neighbours is mispredicted less often than a test of each.
      unsigned free_sides = 0;
#pragma GCC unroll 4
      for (int side = 0; side < 4; ++side)
        free_sides |= static_cast<unsigned>(labels[pixel + steps[side]] == 0) << side;
      for (; free_sides != 0; free_sides &= free_sides - 1) {
        const int neighbour = pixel + steps[std::countr_zero(free_sides)];
        labels[neighbour] = label;
        enqueue(neighbour, std::min<int>(height[neighbour], level));
      }
    }

  Labels result = framed(cv::Rect({1, 1}, relief.size()));
  result.setTo(0, ~mask);
  return result;
}

}  // namespace oreflow::paper_segmenters
