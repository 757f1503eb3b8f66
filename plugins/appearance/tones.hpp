#pragma once

#include <array>
#include <cmath>
#include <oreflow/frame.hpp>

namespace oreflow::appearance {

// Calls `visit(y, x)` on a grid of about 20,000 pixels of the region, or on all of a smaller one.
// An odd stride keeps the grid off any one phase of a codec's blocks.
template <class Visit>
void sample_region(const Frame& frame, Visit visit) {
  constexpr double kSamples = 20000;
  const int stride = static_cast<int>(std::sqrt(frame.area() / kSamples)) | 1;
  const cv::Size size = frame.size();
  for (int y = 0; y < size.height; y += stride) {
    const uint8_t* inside = frame.mask().empty() ? nullptr : frame.mask().ptr(y);
    for (int x = 0; x < size.width; x += stride)
      if (inside == nullptr || inside[x] != 0) visit(y, x);
  }
}

// The ranks of the region's grey levels, as shares of its pixels. A change of light keeps a pixel's rank.
class Tones {
 public:
  static constexpr int kLevels = 256;

  explicit Tones(const Frame& frame);

  // The grey level at a rank. Each level is spread over half a step either side, so that this moves
  // smoothly with the light.
  double quantile(double rank) const;
  // The share of a grey level's pixels that lies between two ranks.
  double share_between(int gray, double from_rank, double to_rank) const;

 private:
  std::array<double, kLevels + 1> darker_{};  // share of the pixels below each level
};

}  // namespace oreflow::appearance
