#include "watershed/relief.hpp"

#include <cmath>
#include <opencv2/core/mat.hpp>

#include "watershed/row_kernels.hpp"

namespace oreflow::watershed {
namespace {

// Compression hides noise from the estimate, but leaves blocks of about this share of the level.
constexpr float kLeastNoiseShare = 0.003F;

int half(int size) { return (size + 1) / 2; }

const std::uint8_t* nearest_row(const cv::Mat& gray, int y) {
  return gray.ptr(std::clamp(y, 0, gray.rows - 1));
}

// Cancels any plane or straight edge, and multiplies white noise by 6 (Immerkær 1996).
int roughness(const std::array<const std::uint8_t*, 3>& rows, int x, int width) {
  const auto down = [&](int column) { return rows[0][column] - 2 * rows[1][column] + rows[2][column]; };
  return std::abs(down(std::max(x - 1, 0)) - 2 * down(x) + down(std::min(x + 1, width - 1)));
}

}  // namespace

void Relief::build(const cv::Mat& gray, const cv::Mat& mask) {
  build_levels(gray);
  build_octaves();
  build_floor();
  measure(gray, mask);
  level.surround(kOutside);
}

// Each row of cells is made as soon as its pixels are, while they are in cache.
void Relief::build_levels(const cv::Mat& gray) {
  gray_row_.resize(gray.cols, 1);
  rows_.resize(gray.cols, 3);
  smooth.resize(gray.cols, gray.rows);
  level.resize(half(gray.cols), half(gray.rows));
  int next = -2;  // the two turns before the first row fill `rows_`, and write into the margin
  for (int y = 0; y < level.height(); ++y) {
    for (; next <= std::min(2 * y + 2, gray.rows - 1); ++next) build_smooth_row(gray, next);
    if (y == 0) smooth.repeat_top();
    if (next == gray.rows) smooth.repeat_bottom();
    cell_row(smooth[2 * y], smooth.stride(), level.width(), rows_[2], level[y]);
  }
  level.extend();
}

void Relief::build_smooth_row(const cv::Mat& gray, int y) {
  std::copy_n(nearest_row(gray, y + 1), gray.cols, gray_row_[0]);
  gray_row_.extend_row(0);
  smooth_row(gray_row_[0], rows_[y & 1], rows_[~y & 1], gray.cols, smooth[y]);
  smooth.extend_row(y);
}

void Relief::build_octaves() {
  const Plane<std::int16_t>* source = &level;
  for (Plane<std::int16_t>& octave : octaves) {
    const int width = source->width();
    octave.resize(width, source->height());
    for (int y = 0; y < octave.height(); ++y)
      blur_row((*source)[y], source->stride(), width, rows_[0], octave[y]);
    halved_.resize(half(width), half(octave.height()));
    for (int y = 0; y < halved_.height(); ++y) every_other(octave[2 * y], halved_.width(), halved_[y]);
    halved_.extend();
    source = &halved_;
    octave.surround(kOutside);
  }
}

// From every other cell of every other row.
void Relief::build_floor() {
  const int width = (level.width() + kFloorBlock - 1) / kFloorBlock;
  const int height = (level.height() + kFloorBlock - 1) / kFloorBlock;
  block_floor_.resize(width, height);
  std::int16_t* lowest = rows_[0];
  for (int y = 0; y < height; ++y) {
    const int top = y * kFloorBlock;
    const int cells = level.width();
    std::copy_n(level[top], cells, lowest);
    for (int row = top + 2; row < std::min(top + kFloorBlock, level.height()); row += 2) {
      const std::int16_t* levels = level[row];
      for (int x = 0; x < cells; ++x) lowest[x] = std::min(lowest[x], levels[x]);
    }
    std::fill_n(lowest + cells, kFloorBlock, lowest[cells - 1]);
    for (int x = 0; x < width; ++x) {
      const std::int16_t* block = lowest + x * kFloorBlock;
      block_floor_[y][x] = std::min(std::min(block[0], block[2]), std::min(block[4], block[6]));
    }
  }
  block_floor_.extend();

  floor_.resize(width, height);
  for (int y = 0; y < height; ++y) {
    for (int x = -1; x <= width; ++x)
      lowest[x] = std::min(std::min(block_floor_[y - 1][x], block_floor_[y][x]), block_floor_[y + 1][x]);
    for (int x = 0; x < width; ++x)
      floor_[y][x] = std::min(std::min(lowest[x - 1], lowest[x]), lowest[x + 1]);
  }
}

void Relief::measure(const cv::Mat& gray, const cv::Mat& mask) {
  constexpr int kStepCells = 3;
  std::array<int, 256> histogram{};
  std::int64_t distance = 0;
  std::int64_t total = 0;
  int samples = 0;
  for (int y = 0; y < level.height(); y += kStepCells) {
    const std::array pixels{nearest_row(gray, 2 * y - 1), gray.ptr(2 * y), nearest_row(gray, 2 * y + 1)};
    const std::uint8_t* inside = mask.empty() ? nullptr : mask.ptr(2 * y);
    const std::int16_t* levels = level[y];
    const std::int16_t* around = octaves[kSurroundingsOctave][y >> kSurroundingsOctave];
    for (int x = 0, cells = level.width(), width = gray.cols; x < cells; x += kStepCells) {
      if (inside != nullptr && inside[2 * x] == 0) continue;
      distance += std::abs(levels[x] - around[x >> kSurroundingsOctave]);
      total += levels[x];
      ++histogram[std::min(roughness(pixels, 2 * x, width), 255)];
      ++samples;
    }
  }
  mean_level = contrast = noise = 0;
  if (total == 0) return;

  int median = 0;
  for (int below = histogram[0]; 2 * below < samples;) below += histogram[++median];
  constexpr float kMedianPerSigma = 6 * 0.6745F;
  constexpr float kLeftInACell = 0.246F;  // of white noise, by the blur (1 5 10 10 5 1) on both axes
  const float gray_noise = median / kMedianPerSigma * kLeftInACell;
  mean_level = static_cast<float>(total) / samples;
  noise = std::max(gray_noise * kLevelGain * kLevelGain / (2 * mean_level), kLeastNoiseShare * mean_level);
  contrast = 2.F * distance / samples;
}

}  // namespace oreflow::watershed
