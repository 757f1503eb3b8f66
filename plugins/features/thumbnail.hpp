// The reduced pictures on which motion and health work. They have about the same size for any
// camera, so that neither the cost nor the thresholds depend on its resolution.
#pragma once

#include <oreflow/frame.hpp>

namespace oreflow::features {

// The first grey level at which `whole` has at most 12,000 pixels (3, of 100x75, for 800x600), or the
// last at which `part` keeps 16 a side.
int thumbnail_level(cv::Size whole, cv::Size part);

// The region of interest at a grey level, as 0 and 255. Never empty.
cv::Mat mask_at_level(const Frame& frame, int level);

// Whether `after` is `before` delivered again: they differ by far less than any sensor's noise.
bool is_repeat(const Frame& before, const Frame& after);

}  // namespace oreflow::features
