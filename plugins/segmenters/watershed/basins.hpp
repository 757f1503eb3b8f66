#pragma once

#include <vector>

#include "watershed/rays.hpp"

namespace oreflow::watershed {

struct Summit {
  int x = 0;
  int y = 0;
  int dome_cells = 0;  // inside its dome's outline

  bool is_dome() const { return dome_cells > 0; }
};

// The watershed itself: a cell belongs to the summit that its steepest ascent reaches. A dome is
// one summit.
struct Basins {
  Plane<std::int32_t> of_cell;  // an index into `summits`
  std::vector<Summit> summits;

  void build(const Relief& relief, const std::vector<Dome>& domes);

 private:
  void claim(const Dome& dome);
  void number_summits();
  void follow_ascents();
  std::int32_t add_basin(const Summit& summit);

  Plane<std::int16_t> steps_;
  std::vector<std::uint64_t> summit_marks_;
  // Per row, the ends of the dome being claimed.
  std::vector<float> left_;
  std::vector<float> right_;
};

}  // namespace oreflow::watershed
