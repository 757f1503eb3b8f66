#pragma once

#include <opencv2/core/mat.hpp>

#include "tablesim/look.hpp"

namespace oreflow::tablesim {

// What stays the same from frame to frame: the empty table under its light.
struct Stage {
  struct Pixel {
    cv::Point2f standard;  // where the standard view shows this point of the deck's plane
    cv::Vec3f bare;        // the deck's colour
    cv::Vec3f floor;       // the floor's, times its share of the pixel
    float deck;            // the share of the pixel that the deck covers
    float light;
    float glare;
  };

  // The picture is 4:3.
  Stage(const Site& at, const Lighting& under, int width);

  Site site;
  Lighting lighting;
  cv::Size size;
  std::vector<Pixel> pixels;  // row after row
};

// Smooth noise of about -1 to 1, with that many features across and down.
cv::Mat1f noise_field(cv::Size size, cv::Size features, Random& random);

}  // namespace oreflow::tablesim
