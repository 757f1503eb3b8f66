#include "watershed/outlines.hpp"

#include <cstring>

#include "watershed/row_kernels.hpp"

namespace oreflow::watershed {

void OutlinePainter::start(const Relief& relief, const Basins& basins, const std::vector<Paint>& paints) {
  smooth_ = &relief.smooth;
  basins_ = &basins.of_cell;
  paints_ = paints.data();
  widened_.resize(smooth_->width(), kRowsKept);
  cuts_.resize(smooth_->width(), kRowsKept);
  climbed_.resize(smooth_->width(), kRowsKept);
  painted_.resize(smooth_->width(), 1);
  widen(0);
  climb_first_step(0);
}

std::uint16_t* OutlinePainter::paint_row(int y) {
  if (y % 2 == 0 && y + 2 < smooth_->height()) widen(y + 2);
  if (y + 1 < smooth_->height()) climb_first_step(y + 1);
  const std::int16_t* smooth = (*smooth_)[y];
  climb_row({climbed_[slot(y - 1)], climbed_[slot(y)], climbed_[slot(y + 1)]}, smooth, smooth_->stride(),
            smooth_->width(), painted_[0]);
  trim_row(smooth, cuts_[cell_slot(y)], smooth_->width(), painted_[0]);
  return painted_[0];
}

void OutlinePainter::climb_first_step(int y) {
  climb_row({widened_[cell_slot(y - 1)], widened_[cell_slot(y)], widened_[cell_slot(y + 1)]}, (*smooth_)[y],
            smooth_->stride(), smooth_->width(), climbed_[slot(y)]);
  climbed_.extend_row(slot(y));
}

void OutlinePainter::widen(int y) {
  const std::int32_t* basins = (*basins_)[y / 2];
  const Paint* paints = paints_;
  std::uint16_t* labels = widened_[cell_slot(y)];
  std::int16_t* cuts = cuts_[cell_slot(y)];
  for (int x = 0, cells = basins_->width(); x < cells; ++x) {
    const Paint& paint = paints[basins[x]];
    std::memcpy(labels + 2 * x, paint.label.data(), sizeof paint.label);
    std::memcpy(cuts + 2 * x, paint.cut.data(), sizeof paint.cut);
  }
  widened_.extend_row(cell_slot(y));
}

}  // namespace oreflow::watershed
