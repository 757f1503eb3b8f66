#pragma once

#include "frothsim/random.hpp"
#include "frothsim/scene.hpp"

namespace oreflow::frothsim {

// Both range wider than any one plant, for training networks that must work at all of them.
Froth random_froth(Random& random);
Look random_look(Random& random);

}  // namespace oreflow::frothsim
