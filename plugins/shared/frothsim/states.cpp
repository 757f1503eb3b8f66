#include "frothsim/states.hpp"

#include <algorithm>

namespace oreflow::frothsim {

std::span<const State> states() {
  // clang-format off
  static constexpr std::array kStates{
    // family, name, froth, then brightness, warmth, roughness, defocus_px
    State{"reagent", "normal",
          {.size_px = 60, .spread = 0.4F, .fines = 0.08F, .patchiness = 0.4F}, 0.95F, -0.02F},
    State{"reagent", "excess-collector",
          {.size_px = 72, .spread = 0.5F, .fines = 0.1F, .patchiness = 0.5F, .elongation = 0.2F, .alignment = 0.2F,
           .loading = 0.97F, .specks = 2, .speed_px = 5}, 0.7F, -0.03F, 2.4F},
    State{"reagent", "low-collector",
          {.size_px = 88, .spread = 0.42F, .finest_px = 11, .fines = 0.06F, .patchiness = 0.4F, .loading = 0.78F,
           .specks = 0.4F, .burst_rate_hz = 0.06F, .speed_px = 6.5F}, 1.12F, -0.02F, 0.5F},
    State{"reagent", "excess-frother",
          {.size_px = 32, .spread = 0.4F, .finest_px = 7, .patchiness = 0.5F, .squeeze = 0.8F,
           .elongation = 0.18F, .loading = 0.96F, .burst_rate_hz = 0.01F, .speed_px = 3}, 0.62F, -0.03F, 2.2F},
    State{"reagent", "low-frother",
          {.size_px = 120, .spread = 0.7F, .finest_px = 13, .fines = 0.05F, .patchiness = 0.6F, .loading = 0.75F,
           .specks = 0.3F, .burst_rate_hz = 0.16F, .speed_px = 7.5F}, 1.25F, -0.02F, 0.4F},

    State{"zinc", "excellent",
          {.size_px = 38, .spread = 0.3F, .fines = 0.03F, .patchiness = 0.25F, .loading = 0.88F, .burst_rate_hz = 0.015F}, 1, 0.04F},
    State{"zinc", "medium",
          {.size_px = 56, .spread = 0.36F, .finest_px = 10, .fines = 0.05F, .patchiness = 0.35F, .loading = 0.82F}, 1, 0.03F},
    State{"zinc", "qualified",
          {.size_px = 95, .spread = 0.7F, .finest_px = 11, .patchiness = 0.9F, .loading = 0.76F,
           .burst_rate_hz = 0.22F, .speed_px = 7}, 1, 0.02F},
    State{"zinc", "abnormal",
          {.size_px = 48, .spread = 0.65F, .elongation = 0.2F, .loading = 0.98F, .bare = 0.12F,
           .burst_rate_hz = 0.15F, .speed_px = 3.5F}, 0.52F, 0.05F, 2},

    State{"antimony", "normal", {.size_px = 70, .spread = 0.55F, .loading = 0.82F}},
    State{"antimony", "overdose",
          {.size_px = 105, .spread = 0.55F, .finest_px = 11, .fines = 0.08F, .squeeze = 0.78F, .elongation = 0.19F,
           .loading = 0.94F, .specks = 1.5F, .burst_rate_hz = 0.01F, .speed_px = 3.5F}, 1.12F, 0.015F, 0.7F},
    State{"antimony", "underdose",
          {.size_px = 48, .spread = 0.7F, .finest_px = 7, .squeeze = 0.5F, .elongation = 0.1F,
           .loading = 0.55F, .burst_rate_hz = 0.16F, .speed_px = 8}, 0.92F, -0.015F},
    State{"antimony", "low-level",
          {.size_px = 42, .spread = 0.55F, .loading = 0.7F, .bare = 0.2F, .burst_rate_hz = 0.1F,
           .speed_px = 1}, 0.65F, 0, 1, 2.2F},
  };
  // clang-format on
  return kStates;
}

void tint(Look& look, const State& state) {
  for (float* level : {&look.coat, &look.film, &look.pulp, &look.sheen, &look.lamella})
    *level *= state.brightness;
  for (Bgr* colour : {&look.dark_tint, &look.bright_tint}) {
    (*colour)[0] *= std::exp(-state.warmth);
    (*colour)[2] *= std::exp(state.warmth);
  }
  look.grain *= state.roughness;
  look.blur_px = std::hypot(look.blur_px, state.defocus_px);
}

void vary(Froth& froth, Look& look, float amount, Random& random) {
  const auto factor = [&](float log_sigma) { return random.factor(amount * log_sigma); };
  const float scale = factor(0.14F);
  froth.size_px *= scale;
  froth.finest_px *= std::sqrt(scale);
  froth.spread *= factor(0.12F);
  froth.elongation *= factor(0.15F);
  froth.loading = std::max(0.F, 1 - (1 - froth.loading) * factor(0.2F));
  froth.specks *= factor(0.4F);
  froth.burst_rate_hz *= factor(0.3F);
  froth.speed_px *= factor(0.2F);
  froth.direction_deg += 8 * amount * random.normal();
  tint(
      look,
      {.brightness = factor(0.08F), .warmth = 0.012F * amount * random.normal(), .roughness = factor(0.25F)});
}

double ash_percent(const Froth& froth) {
  return 10.6 * std::pow(60.0 / froth.size_px, 0.25) * std::exp(1.2 * (froth.loading - 0.8)) *
         std::pow(0.04 / std::max(0.005F, froth.burst_rate_hz), 0.05);
}

}  // namespace oreflow::frothsim
