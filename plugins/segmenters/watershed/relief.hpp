#pragma once

#include <array>
#include <cstdint>

#include "watershed/plane.hpp"

namespace cv {
class Mat;
}

namespace oreflow::watershed {

// A picture as a landscape in which bubbles are hills. A cell is 2×2 pixels, and its level is
// kLevelGain times the square root of its grey: measured in `contrast`, differences of level do not change
// with the light.
struct Relief {
  static constexpr int kOctaves = 7;
  static constexpr std::int16_t kOutside = -1;

  Plane<std::int16_t> smooth;  // per pixel: grey times kSmoothGain, lightly blurred
  Plane<std::int16_t> level;   // per cell, surrounded by kOutside
  // Octave n is blurred over about 2^n cells, holds every 2^n-th cell, and is surrounded likewise.
  std::array<Plane<std::int16_t>, kOctaves> octaves;
  float mean_level = 0;
  float contrast = 0;  // twice the mean distance of a level from its surroundings
  float noise = 0;     // the standard deviation that the sensor adds to a level

  // Contrast and noise are those inside the mask.
  void build(const cv::Mat& gray, const cv::Mat& mask);

  float blurred(int octave, int x, int y) const { return octaves[octave][y >> octave][x >> octave]; }
  // The mean and the lowest level within about 16 cells.
  float surroundings(int x, int y) const { return blurred(kSurroundingsOctave, x, y); }
  std::int16_t floor(int x, int y) const { return floor_[y / kFloorBlock][x / kFloorBlock]; }

 private:
  static constexpr int kSurroundingsOctave = 3;
  static constexpr int kFloorBlock = 8;

  void build_levels(const cv::Mat& gray);
  void build_smooth_row(const cv::Mat& gray, int y);
  void build_octaves();
  void build_floor();
  void measure(const cv::Mat& gray, const cv::Mat& mask);

  Plane<std::uint8_t> gray_row_;
  Plane<std::int16_t> rows_;
  Plane<std::int16_t> halved_;
  Plane<std::int16_t> block_floor_;
  Plane<std::int16_t> floor_;
};

}  // namespace oreflow::watershed
