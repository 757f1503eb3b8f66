#pragma once

#include <span>
#include <string_view>

#include "frothsim/random.hpp"
#include "frothsim/scene.hpp"

namespace oreflow::frothsim {

/// A working state of a flotation cell, as one of the methods names it.
struct State {
  std::string_view family;
  std::string_view name;
  Froth froth;
  float brightness = 1;  ///< of the ore
  float warmth = 0;      ///< log of red over green, and of green over blue
  float roughness = 1;
  float defocus_px = 0;
};

/// Grouped by family.
std::span<const State> states();

/// Changes a site's look as the state would.
void tint(Look& look, const State& state);

/// The differences between two visits to a cell in one state. 1 makes neighbouring states overlap
/// a little, and 0 changes nothing.
void vary(Froth& froth, Look& look, float amount, Random& random);

/// Ash of the concentrate without the assay's noise. Fine, loaded and stable froth entrains more.
double ash_percent(const Froth& froth);

inline constexpr float kAssayDeviationPercent = 0.2F;

}  // namespace oreflow::frothsim
