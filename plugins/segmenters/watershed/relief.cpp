#include "watershed/relief.hpp"

#include <cmath>
#include <limits>
#include <opencv2/core/mat.hpp>

#include "watershed/row_kernels.hpp"

namespace oreflow::watershed {
namespace {

// Compression hides noise from the estimate, but leaves blocks of about this share of the level.
constexpr float kLeastNoiseShare = 0.003F;

int half(int size) { return (size + 1) / 2; }

// Cancels any plane or straight edge, and multiplies white noise by 6 (Immerkær 1996).
int roughness(const std::uint8_t* pixel, int stride) {
  const auto across = [](const std::uint8_t* at) { return at[-1] - 2 * at[0] + at[1]; };
  return std::abs(across(pixel - stride) - 2 * across(pixel) + across(pixel + stride));
}

}  // namespace

void Relief::build(const cv::Mat& gray, const cv::Mat& mask) {
  build_levels(gray);
  build_octaves();
  build_floor();
  measure(mask);
}

void Relief::build_levels(const cv::Mat& gray) {
  gray_.resize(gray.cols, gray.rows);
  for (int y = 0; y < gray.rows; ++y) std::copy_n(gray.ptr(y), gray.cols, gray_[y]);
  gray_.extend();

  smooth.resize(gray.cols, gray.rows);
  for (int y = 0; y < gray.rows; ++y) smooth_row(gray_[y], gray_.stride(), gray.cols, smooth[y]);
  smooth.extend();

  level.resize(half(gray.cols), half(gray.rows));
  for (int y = 0; y < level.height(); ++y) cell_row(smooth[2 * y], smooth.stride(), level.width(), level[y]);
  level.extend();
}

void Relief::build_octaves() {
  row_.resize(level.width(), 1);
  const Plane<float>* source = &level;
  for (Plane<float>& octave : octaves) {
    const int width = source->width();
    octave.resize(width, source->height());
    for (int y = 0; y < octave.height(); ++y) {
      blur_row((*source)[y] - 2, source->stride(), width + 4, row_[0] - 2);
      blur_row(row_[0], 1, width, octave[y]);
    }
    halved_.resize(half(width), half(octave.height()));
    for (int y = 0; y < halved_.height(); ++y) every_other(octave[2 * y], halved_.width(), halved_[y]);
    halved_.extend();
    source = &halved_;
    octave.surround(-1);
  }
}

void Relief::build_floor() {
  const int width = (level.width() + kFloorBlock - 1) / kFloorBlock;
  const int height = (level.height() + kFloorBlock - 1) / kFloorBlock;
  block_floor_.resize(width, height);
  for (int y = 0; y < height; ++y) std::fill_n(block_floor_[y], width, std::numeric_limits<float>::max());
  for (int y = 0; y < level.height(); y += 2)
    for (int x = 0; x < level.width(); x += kFloorBlock / 2) {
      float& lowest = block_floor_[y / kFloorBlock][x / kFloorBlock];
      lowest = std::min(lowest, std::min(level[y][x], level[y][x + 2]));
    }
  block_floor_.extend();

  floor_.resize(width, height);
  for (int y = 0; y < height; ++y)
    for (int x = 0; x < width; ++x) {
      float lowest = block_floor_[y][x];
      for (int row = y - 1; row <= y + 1; ++row)
        for (int column = x - 1; column <= x + 1; ++column)
          lowest = std::min(lowest, block_floor_[row][column]);
      floor_[y][x] = lowest;
    }
}

void Relief::measure(const cv::Mat& mask) {
  constexpr int kStepCells = 3;
  std::array<int, 256> histogram{};
  double distance = 0;
  double total = 0;
  int samples = 0;
  for (int y = 0; y < level.height(); y += kStepCells)
    for (int x = 0; x < level.width(); x += kStepCells) {
      if (mask.data != nullptr && mask.ptr(2 * y)[2 * x] == 0) continue;
      distance += std::abs(level[y][x] - surroundings(x, y));
      total += level[y][x];
      ++histogram[std::min(roughness(gray_[2 * y] + 2 * x, gray_.stride()), 255)];
      ++samples;
    }
  mean_level = contrast = noise = 0;
  if (total == 0) return;

  int median = 0;
  for (int below = histogram[0]; 2 * below < samples;) below += histogram[++median];
  constexpr float kMedianPerSigma = 6 * 0.6745F;
  constexpr float kLeftInACell = 0.246F;  // of white noise, by the blur (1 5 10 10 5 1) on both axes
  const float gray_noise = median / kMedianPerSigma * kLeftInACell;
  mean_level = total / samples;
  noise = std::max(gray_noise / (2 * mean_level), kLeastNoiseShare * mean_level);
  contrast = 2 * distance / samples;
}

}  // namespace oreflow::watershed
