#include "quick_points.hpp"

#include "kernels.hpp"

namespace oreflow::learners {
namespace {

std::size_t padded(std::size_t points) { return (points + kBlockPoints - 1) / kBlockPoints * kBlockPoints; }

}  // namespace

QuickPoints::QuickPoints(View<const double> rows) : size_(rows.rows), blocks_(padded(size_) * rows.columns) {
  for (std::size_t row = 0; row < rows.rows; ++row) {
    float* const first = &blocks_[row / kBlockPoints * kBlockPoints * rows.columns + row % kBlockPoints];
    for (std::size_t i = 0; i < rows.columns; ++i) first[i * kBlockPoints] = static_cast<float>(rows(row, i));
  }
}

std::vector<float> QuickPoints::squared_distances(std::span<const double> from) const {
  std::vector<float> distances(padded(size_));
  measure_blocks(blocks_, std::vector<float>(from.begin(), from.end()), distances);
  distances.resize(size_);
  return distances;
}

}  // namespace oreflow::learners
