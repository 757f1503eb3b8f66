#pragma once

#include "watershed/selection.hpp"

namespace oreflow::watershed {

// Takes the bubbles from cells to pixels: edges move two steps into their valleys, and gaps are cut
// away. Each step keeps only its latest rows, which stay in cache. A label may come out in pieces.
class OutlinePainter {
 public:
  // The arguments must outlive the last row.
  void start(const Relief& relief, const Basins& basins, const std::vector<Paint>& paints);
  // Rows must be asked for in order. The row has a plane's margin, and lasts until the call after the next.
  std::uint16_t* paint_row(int y);

 private:
  // Moves the edges by one pixel.
  class Step {
   public:
    void start(const Plane<std::int16_t>& smooth);
    // Gives row y from the row below it. The first row asked for is -1, which is no part of the picture.
    std::uint16_t* climb(int y, const std::uint16_t* labels_below);

   private:
    const Plane<std::int16_t>* smooth_ = nullptr;
    Plane<std::uint16_t> sideways_;
    Plane<std::uint16_t> climbed_;
  };

  const std::uint16_t* widened(int y);

  const Plane<std::int16_t>* smooth_ = nullptr;
  const Plane<std::int32_t>* basins_ = nullptr;
  const Paint* paints_ = nullptr;
  Plane<std::int32_t> cell_paints_;
  Plane<std::uint16_t> widened_;  // a row per cell, a column per pixel
  Plane<std::int16_t> cuts_;      // likewise
  Step first_;
  Step second_;
};

}  // namespace oreflow::watershed
