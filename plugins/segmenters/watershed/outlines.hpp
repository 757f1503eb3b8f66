#pragma once

#include "watershed/selection.hpp"

namespace oreflow::watershed {

// Takes the bubbles from cells to pixels: edges move two steps into their valleys, and gaps are cut
// away. Each step keeps only its latest rows, which stay in cache. A label may come out in pieces.
class OutlinePainter {
 public:
  // The arguments must outlive the last row.
  void start(const Relief& relief, const Basins& basins, const std::vector<Paint>& paints);
  // Rows must be asked for in order. The row has a plane's margin, and lasts until the next call.
  std::uint16_t* paint_row(int y);

 private:
  static constexpr int kRowsKept = 4;

  int slot(int y) const { return std::clamp(y, 0, smooth_->height() - 1) % kRowsKept; }
  int cell_slot(int y) const { return slot(y) / 2; }
  void climb_first_step(int y);
  void widen(int y);

  const Plane<std::int16_t>* smooth_ = nullptr;
  const Plane<std::int32_t>* basins_ = nullptr;
  const Paint* paints_ = nullptr;
  Plane<std::uint16_t> widened_;  // a row per cell, a column per pixel
  Plane<std::int16_t> cuts_;      // likewise
  Plane<std::uint16_t> climbed_;
  Plane<std::uint16_t> painted_;
};

}  // namespace oreflow::watershed
