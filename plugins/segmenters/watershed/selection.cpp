#include "watershed/selection.hpp"

#include <limits>
#include <stdexcept>

#include "watershed/row_kernels.hpp"

namespace oreflow::watershed {
namespace {

constexpr float kGapShare = 0.9F;  // of the way from the floor to the surroundings: a lower peak is a gap
constexpr float kLargeCells = 400;
constexpr float kHighlightContrasts = 0.75F;
constexpr float kRagged = 40;  // perimeter² / area, which is 20 for a disc of cells
constexpr float kCutShare = 0.35F;
constexpr float kUncutCells = 400;

// A wall, a hood or a pool: large, with neither a highlight nor a round outline of its own.
bool is_featureless(const Relief& relief, const Region& region) {
  if (region.cells < kLargeCells) return false;

  const float highlight = relief.blurred(1, region.summit.x, region.summit.y) - region.mean_level();
  if (highlight > kHighlightContrasts * relief.contrast) return false;
  return region.border > 0 || region.perimeter * region.perimeter > kRagged * region.cells;
}

bool is_bubble(const Relief& relief, const Region& region) {
  const float floor = relief.floor(region.summit.x, region.summit.y);
  const float height = region.peak - floor;
  if (region.perimeter == 0 || is_featureless(relief, region)) return false;
  if (region.summit.is_dome) return true;
  return height > kGapShare * (relief.surroundings(region.summit.x, region.summit.y) - floor);
}

// A small bubble ends part of the way down to the floor. A large one curves away into the dark.
std::int16_t cut_of(const Relief& relief, const Region& region) {
  const float floor = relief.floor(region.summit.x, region.summit.y);
  const float share = kCutShare * (1 - region.cells / kUncutCells);
  const float level = floor + share * (region.mean_level() - floor);
  return static_cast<std::int16_t>(share > 0 ? level * level * kSmoothGain : 0);
}

}  // namespace

int select_bubbles(const Relief& relief, RegionGraph& graph, std::vector<Paint>& paints) {
  const int basins = static_cast<int>(graph.regions().size());
  paints.assign(basins, {0, std::numeric_limits<std::int16_t>::max()});
  int count = 0;
  for (int basin = 0; basin < basins; ++basin) {
    const Region& region = graph.regions()[basin];
    if (graph.region_of(basin) != basin || !is_bubble(relief, region)) continue;
    if (++count > std::numeric_limits<std::uint16_t>::max())
      throw std::runtime_error("the frame holds more than 65,535 bubbles: measure a smaller region of it");
    paints[basin] = {static_cast<std::uint16_t>(count), cut_of(relief, region)};
  }
  for (int basin = 0; basin < basins; ++basin) paints[basin] = paints[graph.region_of(basin)];
  return count;
}

}  // namespace oreflow::watershed
