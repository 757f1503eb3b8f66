#pragma once

#include <array>
#include <optional>

#include "watershed/relief.hpp"

namespace oreflow::watershed {

constexpr int kRays = 32;

// A large bubble as seen from its highlight. Lengths are in cells.
struct Dome {
  int x = 0;
  int y = 0;
  float evidence = 0;
  std::array<float, kRays> radius{};
};

struct RayDirections {
  std::array<float, kRays> x;
  std::array<float, kRays> y;
};
const RayDirections& ray_directions();

// The smooth closed outline around a highlight inside which the level best falls outward and at
// which it rises again. Empty where the best one is not convincing.
std::optional<Dome> trace_dome(const Relief& relief, int x, int y);

}  // namespace oreflow::watershed
