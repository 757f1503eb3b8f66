#pragma once

#include <vector>

#include "watershed/rays.hpp"

namespace oreflow::watershed {

// Finds the large bubbles, whose specks and second highlights would shatter a plain watershed.
class DomeFinder {
 public:
  // The most convincing first. They may overlap.
  const std::vector<Dome>& find(const Relief& relief);

 private:
  void try_highlights(const Relief& relief, int octave);
  void pass_over_specks(const Dome& dome);

  RayCaster rays_;
  std::vector<Dome> domes_;
  Plane<std::int16_t> steps_;
  std::vector<std::uint64_t> summits_;
  Plane<std::uint8_t> tried_;
};

}  // namespace oreflow::watershed
