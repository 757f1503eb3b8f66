#include "watershed/outlines.hpp"

#include <cstring>

#include "watershed/row_kernels.hpp"

namespace oreflow::watershed {
namespace {

constexpr int kLeadRows = kTrimReachPx + 2;

}  // namespace

void OutlinePainter::start(const Relief& relief, const Basins& basins, const std::vector<Paint>& paints) {
  smooth_ = &relief.smooth;
  basins_ = &basins.of_cell;
  paints_ = paints.data();
  for (auto* rows : {&widened_, &climbed_once_, &climbed_twice_}) rows->resize(smooth_->width(), kRowsKept);
  cuts_.resize(smooth_->width(), kRowsKept);
  trimmed_.resize(smooth_->width(), 1);
  for (int y = 0; y < kLeadRows; ++y) advance(y);
}

std::uint16_t* OutlinePainter::paint_row(int y) {
  advance(y + kLeadRows);
  trim_row({climbed_twice_[slot(y - kTrimReachPx)], climbed_twice_[slot(y)],
            climbed_twice_[slot(y + kTrimReachPx)]},
           (*smooth_)[y], cuts_[slot(y) & ~1], smooth_->width(), trimmed_[0]);
  return trimmed_[0];
}

// Each step runs one row behind the one that feeds it.
void OutlinePainter::advance(int y) {
  const auto climb = [this](int row, const Plane<std::uint16_t>& from, int slot_mask,
                            Plane<std::uint16_t>& to) {
    if (row < 0 || row >= smooth_->height()) return;
    climb_row({from[slot(row - 1) & slot_mask], from[slot(row) & slot_mask], from[slot(row + 1) & slot_mask]},
              (*smooth_)[row], smooth_->stride(), smooth_->width(), to[slot(row)]);
    to.extend_row(slot(row));
  };
  if (y % 2 == 0 && y < smooth_->height()) widen(y);
  climb(y - 1, widened_, ~1, climbed_once_);
  climb(y - 2, climbed_once_, ~0, climbed_twice_);
}

void OutlinePainter::widen(int y) {
  const std::int32_t* basins = (*basins_)[y / 2];
  const Paint* paints = paints_;
  std::uint16_t* labels = widened_[slot(y)];
  std::int16_t* cuts = cuts_[slot(y)];
  for (int x = 0, cells = basins_->width(); x < cells; ++x) {
    const Paint& paint = paints[basins[x]];
    std::memcpy(labels + 2 * x, paint.label.data(), sizeof paint.label);
    std::memcpy(cuts + 2 * x, paint.cut.data(), sizeof paint.cut);
  }
  widened_.extend_row(slot(y));
}

}  // namespace oreflow::watershed
