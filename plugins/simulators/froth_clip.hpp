#pragma once

#include "froth_options.hpp"
#include "frothsim/model.hpp"

namespace oreflow::simulators {

/// One stretch of footage from one site in one state.
struct FrothClip {
  frothsim::Model model;
  std::string state;  ///< empty if none was asked for
  double ash_percent;
};

/// Depends on the options and the index alone, not on the clips before it.
FrothClip make_froth_clip(const FrothOptions& options, int index);

}  // namespace oreflow::simulators
