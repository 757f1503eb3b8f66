#pragma once

#include <array>
#include <optional>

#include "watershed/relief.hpp"

namespace oreflow::watershed {

constexpr int kRays = 32;
constexpr int kRings = 48;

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

// Where the rays cross a circle around their start, and the plane that is blurred to suit its radius.
struct Ring {
  const Plane<std::int16_t>* plane = nullptr;
  int octave = 0;    // the plane holds every 2^octave-th cell
  float radius = 0;  // in cells, like the offsets
  std::array<std::int32_t, kRays> right{};
  std::array<std::int32_t, kRays> down{};
  std::array<std::int32_t, kRays> offset{};  // both in one, for a plane that holds every cell
};

// An outline at the last ring is judged by the two beyond it, and one more is read ahead.
using Rings = std::array<Ring, kRings + 3>;

class RayCaster {
 public:
  RayCaster();

  // The relief must outlive the last trace.
  void start(const Relief& relief);
  // The smooth closed outline around a highlight inside which the level best falls outward and at
  // which it rises again. Empty where the best one is not convincing.
  std::optional<Dome> trace_dome(int x, int y) const;

 private:
  Rings rings_;
  float contrast_ = 0;
};

}  // namespace oreflow::watershed
