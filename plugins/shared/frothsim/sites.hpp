#pragma once

#include "frothsim/random.hpp"
#include "frothsim/scene.hpp"

namespace oreflow::frothsim {

// Both range wider than any one plant, for training networks that must work at all of them.
Froth random_froth(Random& random);
Look random_look(Random& random);

/// Takes a random site further, past what is likely: wet froth with gaps, glassy films, poor cameras.
void widen(Froth& froth, Look& look, Random& random);

}  // namespace oreflow::frothsim
