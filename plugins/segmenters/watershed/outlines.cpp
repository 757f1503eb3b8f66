#include "watershed/outlines.hpp"

#include "watershed/row_kernels.hpp"

namespace oreflow::watershed {

void OutlinePainter::Step::start(const Plane<std::int16_t>& smooth) {
  smooth_ = &smooth;
  sideways_.resize(smooth.width(), 2);
  climbed_.resize(smooth.width(), 2);
}

std::uint16_t* OutlinePainter::Step::climb(int y, const std::uint16_t* labels_below) {
  std::uint16_t* other = sideways_[~y & 1];  // the row below takes the place of the one above
  climb_row(labels_below, {other, sideways_[y & 1], other}, (*smooth_)[y], smooth_->stride(),
            smooth_->width(), climbed_[y & 1]);
  return climbed_[y & 1];
}

void OutlinePainter::start(const Relief& relief, const Basins& basins, const std::vector<Paint>& paints) {
  smooth_ = &relief.smooth;
  basins_ = &basins.of_cell;
  paints_ = paints.data();
  cell_paints_.resize(basins_->width(), 1);
  widened_.resize(smooth_->width(), 1);
  cuts_.resize(smooth_->width(), 2);
  first_.start(*smooth_);
  second_.start(*smooth_);
  first_.climb(-1, widened(0));
  second_.climb(-1, first_.climb(0, widened(1)));
}

std::uint16_t* OutlinePainter::paint_row(int y) {
  std::uint16_t* row = second_.climb(y, first_.climb(y + 1, widened(y + 2)));
  trim_row((*smooth_)[y], cuts_[y / 2 % 2], smooth_->width(), row);
  return row;
}

const std::uint16_t* OutlinePainter::widened(int y) {
  if (y % 2 == 1 || y >= smooth_->height()) return widened_[0];
  const std::int32_t* basins = (*basins_)[y / 2];
  const Paint* paints = paints_;
  std::int32_t* cells = cell_paints_[0];
  const int count = basins_->width();
#pragma GCC unroll 8
  for (int x = 0; x < count; ++x) cells[x] = std::bit_cast<std::int32_t>(paints[basins[x]]);
  widen_row(cells, count, widened_[0], cuts_[y / 2 % 2]);
  return widened_[0];
}

}  // namespace oreflow::watershed
