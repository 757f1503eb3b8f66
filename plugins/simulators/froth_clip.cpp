#include "froth_clip.hpp"

#include "frothsim/sites.hpp"

namespace oreflow::simulators {

FrothClip make_froth_clip(const FrothOptions& options, int index) {
  frothsim::Random random(frothsim::mix(options.seed, index));
  frothsim::Froth froth;
  frothsim::Look look;
  if (options.random_look) {
    froth = frothsim::random_froth(random);
    look = frothsim::random_look(random);
    if (options.wide_look) frothsim::widen(froth, look, random);
  }
  std::string name;
  if (!options.states.empty()) {
    const frothsim::State& state = options.states[index % options.states.size()];
    name = state.name;
    froth = state.froth;
    frothsim::tint(look, state);
  }
  frothsim::vary(froth, look, static_cast<float>(options.vary), random);

  const float unpinned_size_px = froth.size_px;
  for (const auto& [member, value] : options.pinned_froth) froth.*member = value;
  for (const auto& [member, value] : options.pinned_look) look.*member = value;
  froth.finest_px = std::max(5.F, froth.finest_px * std::sqrt(froth.size_px / unpinned_size_px));
  look.light *= options.light;

  const double ash = frothsim::ash_percent(froth) + frothsim::kAssayDeviationPercent * random.normal();
  return {{options.size, options.fps, froth, look, random.bits()}, name, ash};
}

}  // namespace oreflow::simulators
