#pragma once

#include <cmath>
#include <optional>

#include "plantsim/plant.hpp"

namespace oreflow::plantsim {

struct Options {
  int port = 0;
  int camera_port = 0;
  double speed = 1;
  double fps = 0;
  std::uint64_t seed = 0;
  double duration_s = 0;  // 0 is endless
  double watchdog_s = 0;
  std::string log;
  Inputs start;
};

// Empty where it has printed the help. Throws std::invalid_argument.
std::optional<Options> read_options(const std::vector<std::string>& words, const Description& plant);

}  // namespace oreflow::plantsim
