#pragma once

#include "working_picture.hpp"

namespace oreflow::paper_segmenters {

// Meyer's watershed, from bright to dark: each connected patch of `markers` grows until it meets its
// neighbours in the valleys. Pixels outside the mask stay 0. cv::watershed would not do: it floods
// by colour differences, which are greatest round a highlight.
Labels flood(const Gray& relief, const Gray& markers, const Gray& mask);

}  // namespace oreflow::paper_segmenters
