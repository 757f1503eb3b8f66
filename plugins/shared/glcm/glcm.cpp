#include "glcm.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <numbers>
#include <numeric>

#include "mask_scan.hpp"
#include "quad_counts.hpp"

namespace oreflow::features {
namespace {

// Pairs of one direction, by first level and then second.
using PairCounts = std::vector<uint32_t>;

// Each pixel anchors four pairs, one for each direction. At distance 1 they lie in one 2x2 quad.
class PairCounter {
 public:
  PairCounter(const cv::Mat& gray, const cv::Mat& mask, int levels, int distance)
      : gray_(gray), mask_(mask), levels_(levels) {
    const int diagonal = cvRound(distance / std::numbers::sqrt2);  // as scikit-image rounds it
    ends_ = {{{{{0, 0}, {distance, 0}}},
              {{{0, 0}, {0, distance}}},
              {{{0, 0}, {diagonal, diagonal}}},
              {{{diagonal, 0}, {0, diagonal}}}}};
    counts_.fill(PairCounts(static_cast<size_t>(levels) * levels));
  }

  // Counts the pairs anchored in row y, from column `first` up to `end`.
  void add(int y, int first, int end) {
    // Every pair has a pixel in row y, at most a diagonal's width to the right of its anchor.
    if (!mask_.empty() && first < end)
      first = std::max(first, next_inside(mask_.ptr(y), first, mask_.cols) - ends_[3][0].x);
    if (first >= end) return;
    for (size_t direction = 0; direction < ends_.size(); ++direction) {
      const auto [a, b] = ends_[direction];
      if (y + b.y >= gray_.rows) continue;
      const uint8_t* row_a = gray_.ptr(y);
      const uint8_t* row_b = gray_.ptr(y + b.y);
      const uint8_t* mask_a = mask_.empty() ? nullptr : mask_.ptr(y);
      const uint8_t* mask_b = mask_.empty() ? nullptr : mask_.ptr(y + b.y);
      const int levels = levels_;
      uint32_t* counts = counts_[direction].data();
      for (int x = first, stop = std::min(end, gray_.cols - std::max(a.x, b.x)); x < stop; ++x) {
        if (mask_a != nullptr && (mask_a[x + a.x] == 0 || mask_b[x + b.x] == 0)) continue;
        ++counts[(row_a[x + a.x] * levels >> 8) * levels + (row_b[x + b.x] * levels >> 8)];
      }
    }
  }

  void add(const QuadCounts::Pairs& pairs) {
    for (size_t direction = 0; direction < pairs.size(); ++direction)
      for (int i = 0; i < levels_; ++i)
        for (int j = 0; j < levels_; ++j) counts_[direction][i * levels_ + j] += pairs[direction][i][j];
  }

  const std::array<PairCounts, 4>& counts() const { return counts_; }

 private:
  const cv::Mat& gray_;
  const cv::Mat& mask_;
  int levels_;
  std::array<std::array<cv::Point, 2>, 4> ends_;  // from the anchor, in the order of QuadCounts::Pairs
  std::array<PairCounts, 4> counts_;
};

// The next run of columns, from `first` on, that lie inside the mask in both row y and the row below.
cv::Range next_run(const cv::Mat& mask, int y, int first) {
  const uint8_t* above = mask.ptr(y);
  const uint8_t* below = mask.ptr(y + 1);
  do {
    first = next_inside(below, next_inside(above, first, mask.cols), mask.cols);
  } while (first < mask.cols && above[first] == 0);
  int end = mask.cols;
  for (const uint8_t* row : {above, below})
    if (const void* gap = std::memchr(row + first, 0, end - first))
      end = static_cast<const uint8_t*>(gap) - row;
  return {first, end};
}

// One count of a whole quad stands for four counts of pairs, so only the borders are left to `pairs`.
void count_by_quads(const cv::Mat& gray, const cv::Mat& mask, int levels, PairCounter& pairs) {
  QuadCounts quads(levels);
  for (int y = 0; y + 1 < gray.rows; ++y) {
    for (int x = 0; x < gray.cols;) {
      const cv::Range run = mask.empty() ? cv::Range(0, gray.cols) : next_run(mask, y, x);
      pairs.add(y, x, run.start);
      if (run.empty()) break;
      quads.add(gray.ptr(y) + run.start, gray.ptr(y + 1) + run.start, run.size() - 1);
      pairs.add(y, run.end - 1, run.end);
      x = run.end;
    }
  }
  pairs.add(gray.rows - 1, 0, gray.cols);
  pairs.add(quads.pairs());
}

std::optional<Texture> describe(const PairCounts& counts, int levels) {
  const double total = 2 * std::accumulate(counts.begin(), counts.end(), 0.0);
  if (total == 0) return std::nullopt;
  double mean = 0;
  for (int i = 0; i < levels; ++i)
    for (int j = 0; j < levels; ++j) mean += static_cast<double>(i + j) * counts[i * levels + j];
  mean /= total;

  Texture texture;
  double variance = 0;
  for (int i = 0; i < levels; ++i) {
    for (int j = 0; j < levels; ++j) {
      const double p = (counts[i * levels + j] + counts[j * levels + i]) / total;
      if (p == 0) continue;
      texture.energy += p * p;
      texture.entropy -= p * std::log(p);
      texture.inertia += p * (i - j) * (i - j);
      variance += p * (i - mean) * (i - mean);
    }
  }
  // A symmetric matrix has covariance = variance - inertia / 2. One level alone gives 1, as in scikit-image.
  texture.correlation = variance > 0 ? 1 - texture.inertia / (2 * variance) : 1;
  return texture;
}

}  // namespace

std::optional<Texture> measure_texture(const cv::Mat& gray, const cv::Mat& mask, int levels, int distance) {
  PairCounter pairs(gray, mask, levels, distance);
  if (distance == 1 && levels <= QuadCounts::kMaxLevels) {
    count_by_quads(gray, mask, levels, pairs);
  } else {
    for (int y = 0; y < gray.rows; ++y) pairs.add(y, 0, gray.cols);
  }

  Texture mean;
  for (const PairCounts& counts : pairs.counts()) {
    const std::optional<Texture> texture = describe(counts, levels);
    if (!texture) return std::nullopt;
    mean.energy += texture->energy / 4;
    mean.entropy += texture->entropy / 4;
    mean.inertia += texture->inertia / 4;
    mean.correlation += texture->correlation / 4;
  }
  return mean;
}

}  // namespace oreflow::features
