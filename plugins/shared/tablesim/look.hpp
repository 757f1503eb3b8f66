#pragma once

#include <opencv2/core/types.hpp>

#include "tablesim/separation.hpp"

namespace oreflow::tablesim {

// Lengths are in pixels of a picture of this size, whatever size is rendered.
inline constexpr float kPictureWidth = 1024;
inline constexpr float kPictureHeight = 768;

// The deck's corners: top left, top right, bottom right, bottom left.
using Corners = std::array<cv::Point2f, 4>;
inline const Corners kStandardView{{{170, 80}, {854, 80}, {952, 690}, {72, 690}}};

// A table and its camera. Colours are BGR reflectances.
struct Site {
  std::uint64_t seed = 0;
  Corners view = kStandardView;
  cv::Vec3f deck{0.56F, 0.64F, 0.52F};
  cv::Vec3f ore{0.15F, 0.17F, 0.21F};
  cv::Vec3f floor{0.15F, 0.15F, 0.16F};
  float riffles = 22;
  float riffle_depth = 0.22F;
  float stains = 0.05F;
  float clutter = 0.3F;  // of the floor
  float blur_px = 0;
};

struct Lighting {
  cv::Vec3f lamp{1, 1, 1};
  cv::Point2f falloff;  // ln(light), across the picture and down it
  float vignette = 0.15F;
  cv::Point2f glare_at{400, 300};
  float glare_px = 90;
  float glare = 0.5F;
  float shadow = 0;  // the share of light that a beam overhead takes
  float shadow_at_px = 0;
  float shadow_turn = 0;
  float noise = 0.012F;
};

Site random_site(Random& random);
Lighting random_lighting(Random& random);

}  // namespace oreflow::tablesim
