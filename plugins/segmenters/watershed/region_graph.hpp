#pragma once

#include <vector>

#include "watershed/basins.hpp"

namespace oreflow::watershed {

// One or more basins. Lengths are in cell sides.
struct Region {
  std::int64_t level_sum = 0;
  int cells = 0;
  float mean_level = 0;
  float peak = 0;
  float perimeter = 0;  // against other regions
  int border = 0;       // against the picture's edge
  Summit summit;
};

// Where two regions meet.
struct Valley {
  int first = 0;
  int second = 0;
  int length = 0;
  int saddle = 0;  // its highest level
  std::int64_t level_sum = 0;
  std::int64_t flank_sum = 0;  // of the cells to either side
};

// Regions, numbered as the basins that they grew from, and the valleys between them.
class RegionGraph {
 public:
  void build(const Relief& relief, const Basins& basins);

  const std::vector<Region>& regions() const { return regions_; }
  const std::vector<Valley>& valleys() const { return valleys_; }
  int region_of(int basin);

  // The valleys, perimeters and mean levels are out of date until `settle`.
  void join(int absorbed, int absorbing);
  void settle();

 private:
  void add_row(const Relief& relief, const Basins& basins, int y);
  void add(const Valley& piece);
  void rehash(std::size_t expected_valleys);
  void measure_regions();

  std::vector<Region> regions_;
  std::vector<int> parents_;
  std::vector<Valley> valleys_;
  std::vector<Valley> old_valleys_;
  std::vector<int> slots_;  // a hash table of indices into `valleys_`
  std::vector<std::uint64_t> changes_;
  Plane<std::int32_t> column_sums_;  // of the levels down to the row at hand
};

}  // namespace oreflow::watershed
