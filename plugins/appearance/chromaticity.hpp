#pragma once

#include <oreflow/frame.hpp>
#include <vector>

namespace oreflow::appearance {

// NaN where the pixels are black.
struct Chromaticity {
  std::vector<double> redness;  // (R - G) / (R + G + B), by band, darkest first
  // (B - G) / (R + G + B), the mean of the bands. Froth is so little blue that a codec's rounding of
  // Cb shifts every band alike; as one column, that shift cannot outvote the texture.
  double blueness = 0;
};

// Leaves out the brightest `highlights` of the region, and cuts the rest by grey level into equal bands.
Chromaticity measure_chromaticity(const Frame& frame, int bands, double highlights);

}  // namespace oreflow::appearance
