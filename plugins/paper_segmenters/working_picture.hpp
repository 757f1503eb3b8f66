#pragma once

#include <oreflow/bubbles.hpp>

namespace oreflow::paper_segmenters {

using Gray = cv::Mat_<uint8_t>;
using Labels = cv::Mat_<uint16_t>;

// What the papers' segmenters work on. All of their lengths are in its pixels.
struct WorkingPicture {
  static constexpr int kMaxPixels = 160'000;  // which also keeps the labels within 16 bits

  // Halves the frame until it is that small, and equalises it.
  explicit WorkingPicture(const Frame& frame);

  int level = 0;  // how often it was halved
  Gray gray;      // even outside the region, so that nothing there has a say
  Gray mask;      // 255 in the region; never empty
};

Gray blurred(const Gray& gray, double sigma);
// Without the bright spots that are narrower than `side`.
Gray opened(const Gray& gray, int side);

// From labels of the working picture, which need not all be used. Specks are dropped.
Bubbles to_bubbles(const Frame& frame, const Labels& labels, int level);

}  // namespace oreflow::paper_segmenters
