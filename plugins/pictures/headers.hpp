#pragma once

#include <utility>

#include "imageio/formats.hpp"

namespace oreflow::pictures {

// Width and height from the header of a TIFF, BMP, WebP or PNM file. Throws where it is incomplete.
// OpenCV has no way to ask before it allocates.
std::pair<long, long> declared_size(imageio::Bytes content);

// A WebP file's EXIF block, which OpenCV ignores. Empty for other formats.
imageio::Bytes webp_exif(imageio::Bytes content);

}  // namespace oreflow::pictures
