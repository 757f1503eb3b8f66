#pragma once

#include <opencv2/core/mat.hpp>

#include "imageio/formats.hpp"

namespace oreflow::imageio {

// A quick way for the usual PNG: 8 bits a sample, no palette, interlacing or EXIF. It gives the channels as
// stored, or nothing where the file is another kind or damaged. The header must have been checked.
cv::Mat decode_plain_png(Bytes content, cv::Size size, int channels);

}  // namespace oreflow::imageio
