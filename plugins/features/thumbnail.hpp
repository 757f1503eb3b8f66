// The reduced pictures on which motion and health work. They have about the same size for any
// camera, so that neither the cost nor the thresholds depend on its resolution.
#pragma once

#include <oreflow/frame.hpp>

namespace oreflow::features {

// The grey level of at most 12,000 pixels: 3, of 100x75, for an 800x600 frame.
int thumbnail_level(cv::Size size);

// The region of interest at a grey level, as 0 and 255. Never empty.
cv::Mat mask_at_level(const Frame& frame, int level);

// Whether `after` is `before` delivered again: they differ by far less than any sensor's noise.
bool is_repeat(const Frame& before, const Frame& after);

}  // namespace oreflow::features
