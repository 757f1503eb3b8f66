#pragma once

#include <optional>
#include <string>

#include "frothsim/states.hpp"

namespace oreflow::simulators {

/// What a `sim:froth?...` URI asks for.
struct FrothOptions {
  int seed = 1;
  std::optional<int> frames;  ///< per clip; empty for an endless one
  int clips = 1;
  cv::Size size{800, 600};
  double fps = 25;
  bool live = false;
  bool random_look = false;
  bool wide_look = false;  ///< a random look, taken further
  double vary = 0;
  std::vector<frothsim::State> states;  ///< taken in turn, clip by clip
  std::vector<std::pair<float frothsim::Froth::*, float>> pinned_froth;
  std::vector<std::pair<float frothsim::Look::*, float>> pinned_look;
  float light = 1;
};

/// Throws std::invalid_argument, naming the option and the cause.
FrothOptions parse_froth_uri(const std::string& uri);

}  // namespace oreflow::simulators
