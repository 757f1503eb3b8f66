#include "watershed/merging.hpp"

namespace oreflow::watershed {
namespace {

constexpr int kRounds = 3;
constexpr float kFirstLimit = 0.5F;

// What speaks for a valley, beside its crease: how far each region's mean lies above it, and the lower
// peak above its saddle.
constexpr float kMinorWeight = 0.35F;
constexpr float kMajorWeight = 0.15F;
constexpr float kDepthWeight = 0.7F;

// What it needs.
constexpr float kMinContrasts = 0.06F;
constexpr float kEnclosureContrasts = 0.35F;
constexpr float kMinNoises = 3;

constexpr float kFloorShare = 0.6F;  // of the way from the floor to a bubble's mean

// Below 1, the valley is no bubble's edge.
float clarity(const Relief& relief, const Region& minor, const Region& major, const Valley& valley) {
  const float depth = std::min(minor.peak, major.peak) - valley.saddle;
  const float per_length = 1.F / valley.length;
  const float bottom = valley.level_sum * per_length;
  const float crease = valley.flank_sum * per_length / 2 - bottom;
  const float evidence = crease + kMinorWeight * (minor.mean_level - bottom) +
                         kMajorWeight * (major.mean_level - bottom) + kDepthWeight * depth;
  // A speck lies inside its bubble, whereas a bubble shares about a sixth of its outline with another.
  const float enclosure = valley.length / minor.perimeter;
  const float needed = relief.contrast * (kMinContrasts + kEnclosureContrasts * enclosure * enclosure) +
                       kMinNoises * relief.noise;
  return evidence / needed;
}

// A patch of the floor between bubbles joins none of them. A dome's own side may be as dark.
bool is_floor_beside(const Relief& relief, const Region& minor, const Region& major) {
  const float floor = relief.floor(minor.summit.x, minor.summit.y);
  return !major.summit.is_dome() && minor.peak - floor < kFloorShare * (major.mean_level - floor);
}

struct Choice {
  float clarity;
  int absorbing;
};

}  // namespace

void merge_faint_valleys(const Relief& relief, RegionGraph& graph) {
  thread_local std::vector<Choice> storage;
  std::vector<Choice>& choices = storage;
  const std::vector<Region>& regions = graph.regions();
  const auto rank = [&](int region) {
    constexpr int kAboveAnyArea = 1 << 30;
    return regions[region].cells + kAboveAnyArea * static_cast<int>(regions[region].summit.is_dome());
  };
  for (int round = 0; round < kRounds; ++round) {
    choices.assign(regions.size(), {std::min(1.F, kFirstLimit * (round + 1)), -1});
    for (const Valley& valley : graph.valleys()) {
      // By arithmetic: a branch here would go either way.
      const int first_is_minor = static_cast<int>(rank(valley.first) < rank(valley.second));
      const int minor = valley.second + first_is_minor * (valley.first - valley.second);
      const int major = valley.first + valley.second - minor;
      const float value = clarity(relief, regions[minor], regions[major], valley);
      if (value < choices[minor].clarity && !is_floor_beside(relief, regions[minor], regions[major]))
        choices[minor] = {value, major};
    }
    for (std::size_t region = 0; region < regions.size(); ++region)
      if (choices[region].absorbing >= 0) graph.join(static_cast<int>(region), choices[region].absorbing);
    graph.settle();
  }
}

}  // namespace oreflow::watershed
