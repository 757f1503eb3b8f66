#include "watershed/region_graph.hpp"

#include "watershed/disjoint_sets.hpp"
#include "watershed/row_kernels.hpp"

namespace oreflow::watershed {

void RegionGraph::build(const Relief& relief, const Basins& basins) {
  regions_.clear();
  parents_.clear();
  for (const Summit& summit : basins.summits) {
    parents_.push_back(static_cast<int>(regions_.size()));
    regions_.push_back({.peak = relief.level[summit.y][summit.x], .summit = summit});
  }
  const Plane<std::int32_t>& of_cell = basins.of_cell;
  // A map of n regions has under 3n pairs of neighbours, unless regions lie in pieces.
  valleys_.clear();
  rehash(3 * regions_.size() + of_cell.width());
  changes_.resize(words_for(of_cell.width()));
  running_sum_.resize(of_cell.width());
  for (int y = 0; y < of_cell.height(); ++y) {
    if (2 * valleys_.size() > slots_.size()) rehash(valleys_.size());
    add_row(relief, basins, y);
    for (const int x : {0, of_cell.width() - 1}) ++regions_[of_cell[y][x]].border;
  }
  for (const int y : {0, of_cell.height() - 1})
    for (int x = 0; x < of_cell.width(); ++x) ++regions_[of_cell[y][x]].border;
  measure_perimeters();
}

[[gnu::always_inline]] inline void RegionGraph::add(const Valley& piece) {
  const int first = std::min(piece.first, piece.second);
  const int second = std::max(piece.first, piece.second);
  const std::size_t last_slot = slots_.size() - 1;
  std::size_t slot = (first * 0x9E3779B97F4A7C15U + second * 0xC2B2AE3D27D4EB4FU) >> 32 & last_slot;
  for (; slots_[slot] >= 0; slot = (slot + 1) & last_slot) {
    Valley& valley = valleys_[slots_[slot]];
    if (valley.first != first || valley.second != second) continue;
    valley.length += piece.length;
    valley.level_sum += piece.level_sum;
    valley.crease_sum += piece.crease_sum;
    valley.saddle = std::max(valley.saddle, piece.saddle);
    return;
  }
  slots_[slot] = static_cast<int>(valleys_.size());
  valleys_.push_back({first, second, piece.length, piece.level_sum, piece.crease_sum, piece.saddle});
}

void RegionGraph::add_row(const Relief& relief, const Basins& basins, int y) {
  const int width = basins.of_cell.width();
  const int stride = basins.of_cell.stride();
  const std::int32_t* basin = basins.of_cell[y];
  const float* level = relief.level[y];
  const auto add_crossing = [&](int x, int step) __attribute__((always_inline)) {
    const float bottom = std::min(level[x], level[x + step]);
    add({basin[x], basin[x + step], 1, bottom, (level[x - step] + level[x + 2 * step]) / 2 - bottom, bottom});
  };

  float sum = 0;
  for (int x = 0; x < width; ++x) running_sum_[x] = sum += level[x];
  int previous = -1;
  float previous_sum = 0;
  const auto end_run = [&](int x) {
    regions_[basin[x]].cells += x - previous;
    regions_[basin[x]].level_sum += running_sum_[x] - previous_sum;
    previous = x;
    previous_sum = running_sum_[x];
  };
  mark_changes(basin, basin + 1, width - 1, changes_.data());
  for_each_bit(changes_.data(), width - 1, [&](int x) {
    end_run(x);
    add_crossing(x, 1);
  });
  end_run(width - 1);

  if (y + 1 == basins.of_cell.height()) return;
  mark_changes(basin, basin + stride, width, changes_.data());
  for_each_bit(changes_.data(), width, [&](int x) { add_crossing(x, stride); });
}

int RegionGraph::region_of(int basin) { return find_root(parents_, basin); }

void RegionGraph::join(int absorbed, int absorbing) {
  absorbed = region_of(absorbed);
  absorbing = region_of(absorbing);
  if (absorbed == absorbing) return;
  parents_[absorbed] = absorbing;
  const Region& part = regions_[absorbed];
  Region& whole = regions_[absorbing];
  whole.cells += part.cells;
  whole.level_sum += part.level_sum;
  whole.border += part.border;
  whole.summit.dome_cells += part.summit.dome_cells;
  if (part.peak > whole.peak) {
    whole.peak = part.peak;
    whole.summit = {part.summit.x, part.summit.y, whole.summit.dome_cells};
  }
}

void RegionGraph::settle() {
  rehash(valleys_.size());
  measure_perimeters();
}

// Enters the valleys afresh, between the regions as they are now.
void RegionGraph::rehash(std::size_t expected_valleys) {
  std::swap(valleys_, old_valleys_);
  valleys_.clear();
  slots_.assign(std::bit_ceil(4 * expected_valleys), -1);
  for (Valley valley : old_valleys_) {
    valley.first = region_of(valley.first);
    valley.second = region_of(valley.second);
    if (valley.first != valley.second) add(valley);
  }
}

void RegionGraph::measure_perimeters() {
  for (Region& region : regions_) region.perimeter = 0;
  for (const Valley& valley : valleys_) {
    regions_[valley.first].perimeter += valley.length;
    regions_[valley.second].perimeter += valley.length;
  }
}

}  // namespace oreflow::watershed
