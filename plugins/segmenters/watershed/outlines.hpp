#pragma once

#include "watershed/selection.hpp"

namespace oreflow::watershed {

// Takes the bubbles from cells to pixels: edges move into their valleys, and gaps are cut away.
class OutlinePainter {
 public:
  // A label may come out in several pieces, or none.
  const Plane<std::uint16_t>& paint(const Relief& relief, const Basins& basins,
                                    const std::vector<Paint>& paints, const cv::Mat& mask);

 private:
  void widen(const Basins& basins, const std::vector<Paint>& paints, int width);

  Plane<std::uint16_t> cell_labels_;  // a row per cell, a column per pixel
  Plane<std::int16_t> cuts_;          // likewise
  Plane<std::uint16_t> labels_;
  Plane<std::uint16_t> climbed_;
};

}  // namespace oreflow::watershed
