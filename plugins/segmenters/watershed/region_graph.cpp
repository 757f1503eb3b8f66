#include "watershed/region_graph.hpp"

#include "watershed/disjoint_sets.hpp"
#include "watershed/row_kernels.hpp"

namespace oreflow::watershed {

constexpr std::size_t kSlotsPerRegion = 16;

void RegionGraph::build(const Relief& relief, const Basins& basins) {
  regions_.clear();
  parents_.clear();
  for (const Summit& summit : basins.summits) {
    parents_.push_back(static_cast<int>(regions_.size()));
    regions_.push_back({.peak = static_cast<float>(relief.level[summit.y][summit.x]), .summit = summit});
  }
  const Plane<std::int32_t>& of_cell = basins.of_cell;
  // A map of n regions has under 3n pairs of neighbours, unless regions lie in pieces.
  valleys_.clear();
  rehash(3 * regions_.size() + of_cell.width());
  changes_.resize(words_for(of_cell.width()));
  column_sums_.resize(of_cell.width(), 1);
  std::fill_n(column_sums_[0], column_sums_.stride(), 0);
  for (int y = 0; y < of_cell.height(); ++y) {
    if (2 * valleys_.size() > slots_.size()) rehash(valleys_.size());
    add_row(relief, basins, y);
    for (const int x : {0, of_cell.width() - 1}) ++regions_[of_cell[y][x]].border;
  }
  for (const int y : {0, of_cell.height() - 1})
    for (int x = 0; x < of_cell.width(); ++x) ++regions_[of_cell[y][x]].border;
  measure_regions();
}

[[gnu::always_inline]] inline void RegionGraph::add(const Valley& piece) {
  const int first = std::min(piece.first, piece.second);
  const int second = std::max(piece.first, piece.second);
  const std::size_t last_slot = slots_.size() - 1;
  // Basins are numbered from the top down, so the slots in use lie together. The odd hash spreads an
  // overflow.
  const std::uint32_t hash = first * 0x9E3779B9U | 1;
  std::size_t slot = (second * kSlotsPerRegion + (hash >> 28)) & last_slot;
  for (; slots_[slot] >= 0; slot = (slot + hash) & last_slot) {
    Valley& valley = valleys_[slots_[slot]];
    if (valley.first != first || valley.second != second) continue;
    valley.length += piece.length;
    valley.level_sum += piece.level_sum;
    valley.flank_sum += piece.flank_sum;
    valley.saddle = std::max(valley.saddle, piece.saddle);
    return;
  }
  slots_[slot] = static_cast<int>(valleys_.size());
  valleys_.push_back({first, second, piece.length, piece.saddle, piece.level_sum, piece.flank_sum});
}

void RegionGraph::add_row(const Relief& relief, const Basins& basins, int y) {
  const int width = basins.of_cell.width();
  const int stride = basins.of_cell.stride();
  const std::int32_t* basin = basins.of_cell[y];
  const std::int16_t* level = relief.level[y];
  const auto add_crossing = [&](int x, int step) __attribute__((always_inline)) {
    const int bottom = std::min<int>(level[x], level[x + step]);
    add({basin[x], basin[x + step], 1, bottom, bottom, level[x - step] + level[x + 2 * step]});
  };
  mark_changes(basin, basin + 1, width - 1, changes_.data());
  for_each_bit(changes_.data(), width - 1, [&](int x) { add_crossing(x, 1); });

  // A region gets a column's sums where it ends, less those where it began.
  add_to_columns(level, width, column_sums_[0]);
  const auto add_column = [regions = regions_.data(), sums = column_sums_[0], y](int region, int x,
                                                                                 int sign) {
    regions[region].cells += sign * (y + 1);
    regions[region].level_sum += sign * sums[x];
  };
  if (y + 1 == basins.of_cell.height()) {
    for (int x = 0; x < width; ++x) add_column(basin[x], x, 1);
    return;
  }
  mark_changes(basin, basin + stride, width, changes_.data());
  for_each_bit(changes_.data(), width, [&](int x) {
    add_column(basin[x], x, 1);
    add_column(basin[x + stride], x, -1);
    add_crossing(x, stride);
  });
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
  measure_regions();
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

void RegionGraph::measure_regions() {
  for (Region& region : regions_) {
    region.perimeter = 0;
    region.mean_level = static_cast<float>(region.level_sum) / region.cells;
  }
  for (const Valley& valley : valleys_) {
    regions_[valley.first].perimeter += valley.length;
    regions_[valley.second].perimeter += valley.length;
  }
}

}  // namespace oreflow::watershed
