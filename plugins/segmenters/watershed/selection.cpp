#include "watershed/selection.hpp"

#include <limits>
#include <stdexcept>

#include "watershed/row_kernels.hpp"

namespace oreflow::watershed {
namespace {

constexpr float kGapShare = 0.9F;  // of the way from the floor to the surroundings: a lower peak is a gap

constexpr float kLargeCells = 400;
constexpr float kRagged = 40;  // perimeter² / area, which is 20 for a disc of cells
constexpr float kHighlightContrasts = 0.75F;
constexpr float kDomeSpread = 1.3F;
constexpr float kUnexplainedCells = 1200;

constexpr float kCutShareWhenSmall = 0.38F;
constexpr float kCutShareWhenLarge = 0.15F;
constexpr float kCutFadeCells = 450;

// A wall, a hood or a pool: large, with neither a round outline nor a highlight. At the border it may also
// hang on a bubble that it cuts, and then spreads far beyond that bubble's dome.
bool is_featureless(const Relief& relief, const Region& region) {
  if (region.cells < kLargeCells) return false;
  const bool at_border = region.border > 0;
  if (at_border && region.cells > kDomeSpread * region.summit.dome_cells + kUnexplainedCells) return true;
  const float highlight = relief.blurred(1, region.summit.x, region.summit.y) - region.mean_level;
  return highlight < kHighlightContrasts * relief.contrast &&
         (at_border || region.perimeter * region.perimeter > kRagged * region.cells);
}

bool is_bubble(const Relief& relief, const Region& region) {
  const float floor = relief.floor(region.summit.x, region.summit.y);
  const float height = region.peak - floor;
  if (region.perimeter == 0 || is_featureless(relief, region)) return false;
  if (region.summit.is_dome()) return true;
  return height > kGapShare * (relief.surroundings(region.summit.x, region.summit.y) - floor);
}

// A small bubble ends at a share of the way from the floor to its mean. The larger it is, the further it
// curves away into the dark, and a dome keeps all that its outline holds.
std::int16_t cut_of(const Relief& relief, const Region& region) {
  if (region.summit.is_dome()) return 0;
  const float floor = relief.floor(region.summit.x, region.summit.y);
  const float share = std::max(kCutShareWhenLarge, kCutShareWhenSmall * (1 - region.cells / kCutFadeCells));
  const float level = (floor + share * (region.mean_level - floor)) / kLevelGain;
  return static_cast<std::int16_t>(level * level * kSmoothGain);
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
