#pragma once

#include <cmath>
#include <oreflow/frame.hpp>

namespace oreflow::features {

// What one picture says about its own health. NaN where the picture or its region is too small to tell.
struct PictureMeasures {
  double brightness = NAN;   // mean grey, 0 to 255
  double highlights = NAN;   // the grey that the brightest 1% reach
  double glare_share = NAN;  // of the area that is burnt out
  double contrast = NAN;     // detail of the thumbnail over its brightness
  // Detail at one scale over that at twice the scale: 0.25 for a smooth picture, 0.5 to 0.8 for
  // froth, 2 for noise.
  double grain = NAN;
  double sharpness = NAN;  // the least such ratio, over several scales
};

PictureMeasures measure_picture(const Frame& frame);

}  // namespace oreflow::features
