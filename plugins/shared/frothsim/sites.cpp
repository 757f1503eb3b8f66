#include "frothsim/sites.hpp"

#include <algorithm>

namespace oreflow::frothsim {
namespace {

std::vector<Lamp> random_lamps(Random& random) {
  const std::size_t count = random.chance(0.6F) ? 1 : 2 + random.below(3);
  const float aside = random.chance(0.6F) ? 0.15F : 0.42F;
  const cv::Point2f middle{random.within(aside), random.within(aside)};
  const float apart = count == 1 ? 0 : random.uniform(0.15F, 0.42F);
  const float stretch = random.chance(0.3F) ? random.uniform(1.15F, 1.6F) : random.uniform(1, 1.15F);
  const float angle_rad = random.within(kPi);
  std::vector<Lamp> lamps;
  for (std::size_t i = 0; i < count; ++i) {
    const float around = angle_rad + kPi / 2 + 2 * kPi * static_cast<float>(i) / static_cast<float>(count) +
                         random.within(0.4F);
    const float power = (i == 0 ? 1 : random.uniform(0.35F, 1)) * std::pow(static_cast<float>(count), -0.4F);
    lamps.push_back({middle.x + apart * std::cos(around), middle.y + apart * std::sin(around), power, stretch,
                     angle_rad});
  }
  return lamps;
}

/// Mostly near grey; sometimes the ochre of iron or the green of copper.
Bgr random_tint(Random& random, float strength) {
  const float warmth = strength * (random.normal() + 0.3F);
  const float green = 0.25F * strength * random.normal();
  return {std::exp(-warmth - green), std::exp(green), std::exp(warmth - green)};
}

void draw_material(Look& look, Random& random) {
  const bool matte = random.chance(0.25F);
  look.coat = matte ? random.uniform(0.28F, 0.55F) : random.uniform(0.12F, 0.33F);
  look.film = look.coat * random.uniform(0.45F, 0.9F);
  look.pulp = look.coat * random.log_uniform(0.35F, 1.7F);
  look.rim_shade = matte ? random.uniform(0.1F, 0.5F) : random.uniform(-0.1F, 0.5F);
  look.side_light = cv::Point2f(look.lamps[0].x, look.lamps[0].y) * random.uniform(0.1F, 0.7F);
  look.sheen = matte ? random.uniform(0.22F, 0.6F) : random.log_uniform(0.55F, 2.2F);
  look.sheen_width = random.uniform(0.3F, 0.68F) * (look.lamps.size() > 1 ? 0.75F : 1);
  look.glint = random.log_uniform(0.6F, 4) * (matte ? 0.5F : 1);
  look.glint_width = random.log_uniform(0.04F, 0.15F);
  look.grain = random.log_uniform(0.01F, 0.11F) * (matte ? 0.5F : 1);
  look.wrinkle = random.log_uniform(0.015F, 0.1F);
  look.windows = random.uniform(0.1F, 0.9F);
  look.lamella = look.coat * (random.chance(0.55F) ? random.uniform(0.3F, matte ? 0.6F : 1.6F)
                                                   : random.uniform(-0.15F, 0.1F));
  look.crease = random.uniform(0.05F, matte ? 0.3F : 0.55F);
  look.wall_px = random.log_uniform(0.9F, 2.2F);
  look.shadow = random.uniform(0.05F, matte ? 0.3F : 0.7F);
  look.shadow_side = {random.within(0.8F), random.within(0.8F)};
  look.fine_glow = random.uniform(-0.1F, matte ? 0.2F : 0.6F);
  look.mush = random.uniform(0.02F, 0.3F);
  look.relief = random.uniform(0.05F, matte ? 0.2F : 0.4F);
}

float mean_radiance(const Look& look) {
  return look.coat + look.haze + 0.9F * look.sheen * look.sheen_width * look.sheen_width;
}

void draw_camera(Look& look, Random& random) {
  look.vignette = random.uniform(0, 0.55F);
  look.light_slope = {random.within(0.22F), random.within(0.22F)};
  look.haze = random.chance(0.35F) ? random.uniform(0.02F, 0.17F) : 0;
  // An installer would set the exposure, more or less well.
  look.light = random.uniform(0.4F, 0.75F) / mean_radiance(look);
  look.dark_tint = random_tint(random, random.chance(0.25F) ? 0.15F : 0.035F);
  look.bright_tint = random_tint(random, 0.035F);
  for (std::size_t c = 0; c < 3; ++c) {
    look.bright_tint[c] *= std::sqrt(look.dark_tint[c]);
    look.cast_slope[c] = random.within(0.03F);
  }
  look.white = random.chance(0.3F) ? random.uniform(0.78F, 1) : 1;
  look.blur_px = random.chance(0.25F) ? random.uniform(1.1F, 2.4F) : random.uniform(0.55F, 1.1F);
  look.defocus_px = random.log_uniform(0.5F, 2.8F);
  look.defocus_rad = random.within(kPi);
  look.shutter = random.uniform(0, 0.4F);
  look.fringe_px = random.within(0.3F);
  look.noise = random.log_uniform(0.002F, 0.02F);
}

/// Wet froth: rounder bubbles, and pulp where the finest would be.
void loosen(Froth& froth, Look& look, Random& random) {
  froth.gaps = 1 - random.log_uniform(0.005F, 0.15F);
  froth.flooding = random.log_uniform(0.01F, 0.2F);
  froth.fines *= random.uniform(0, 0.3F);
  froth.spread = random.uniform(0.25F, 0.7F);
  froth.squeeze = random.uniform(0.2F, 1.1F);
  froth.elongation *= random.uniform(0, 1);
  froth.alignment *= random.uniform(0, 1);
  froth.patchiness *= random.uniform(0.2F, 1);
  look.pulp = look.coat * (random.chance(0.88F) ? random.uniform(0.15F, 0.75F) : random.uniform(1.2F, 1.8F));
}

/// Evenly lit bubbles, told apart by their walls and not by their shading.
void flatten(Look& look, Random& random) {
  const float shading = random.uniform(0, 0.7F);
  for (float* depth : {&look.relief, &look.shadow, &look.mush, &look.fine_glow, &look.rim_shade, &look.grain,
                       &look.windows, &look.wrinkle})
    *depth *= shading * random.uniform(0.3F, 1.4F);
  look.film = look.coat * random.uniform(0.75F, 1);
  look.sheen = look.coat * random.log_uniform(0.2F, 3);
  look.sheen_width = random.log_uniform(0.15F, 0.6F);
  look.glint *= random.uniform(0, 1);
  look.crease = random.uniform(0.2F, 0.8F);
  look.lamella = look.coat * (random.chance(0.25F) ? random.uniform(0.5F, 2) : random.uniform(-0.2F, 0));
}

/// Nearly bare films: dark and blotchy, with a small glint and wet, bright walls.
void strip(Froth& froth, Look& look, Random& random) {
  froth.size_px = random.log_uniform(60, 200);
  froth.loading = random.uniform(0.4F, 0.8F);
  froth.fines = random.uniform(0.2F, 0.6F);
  froth.specks = random.log_uniform(0.5F, 4);
  look.grain = random.log_uniform(0.02F, 0.09F);
  look.film = look.coat * random.uniform(0.35F, 0.8F);
  look.lamella = look.coat * random.uniform(0.2F, 2);
  look.crease *= random.uniform(0, 1);
  look.fine_glow = random.uniform(0.1F, 0.8F);
}

}  // namespace

Froth random_froth(Random& random) {
  const float size_px = random.log_uniform(20, 190);
  return {.size_px = size_px,
          .spread = random.uniform(0.3F, 0.95F),
          .finest_px = std::max(6.F, std::sqrt(size_px) * random.log_uniform(0.8F, 1.9F)),
          .fines = random.chance(0.3F) ? 0 : random.uniform(0.05F, 0.55F),
          .patchiness = random.uniform(0.2F, 1.2F),
          .squeeze = random.uniform(0.35F, 0.85F),
          .bulge = random.uniform(-0.6F, 0.5F),
          .elongation = random.uniform(0.04F, 0.22F),
          .alignment = random.chance(0.35F) ? random.uniform(0.05F, 0.2F) : 0,
          .alignment_rad = random.within(kPi),
          .loading = 1 - random.log_uniform(0.04F, 0.75F),
          .specks = random.chance(0.25F) ? 0 : random.log_uniform(0.2F, 2.5F),
          .bare = random.chance(0.08F) ? random.uniform(0.05F, 0.6F) : 0,
          .burst_rate_hz = random.log_uniform(0.01F, 0.12F),
          .speed_px = random.log_uniform(1.5F, 35),
          .direction_deg = random.uniform(0, 360)};
}

Look random_look(Random& random) {
  Look look;
  look.lamps = random_lamps(random);
  look.parallax = random.uniform(0, 0.3F);
  draw_material(look, random);
  draw_camera(look, random);
  return look;
}

void widen(Froth& froth, Look& look, Random& random) {
  const float exposed = look.light * mean_radiance(look);
  froth.size_px = random.log_uniform(12, 240);
  const float kind = random.uniform();
  if (kind < 0.25F) strip(froth, look, random);
  if (kind > 0.68F) flatten(look, random);
  if (random.chance(kind > 0.68F ? 0.75F : 0.18F)) {
    froth.size_px = random.log_uniform(11, 70);
    loosen(froth, look, random);
  }
  froth.finest_px = std::max(5.F, std::sqrt(froth.size_px) * random.log_uniform(0.9F, 2.2F));
  if (random.chance(0.3F)) look.mush = random.uniform(0.1F, 0.45F) * (kind > 0.68F ? 0.2F : 1);
  if (random.chance(0.2F)) look.wrinkle *= 2;
  const cv::Point2f aside{random.within(0.3F), random.within(0.3F)};
  if (random.chance(0.4F))
    for (Lamp& lamp : look.lamps)
      lamp = {lamp.x + aside.x, lamp.y + aside.y, lamp.power, lamp.stretch, lamp.angle_rad};
  look.wall_px = random.log_uniform(0.7F, 2.2F);
  look.groove = random.log_uniform(0.005F, 0.1F);
  look.light = exposed * random.uniform(0.7F, 1.1F) / mean_radiance(look);
  // Blur and noise can be added to a frame afterwards, but not taken away.
  if (random.chance(0.6F)) {
    look.blur_px = random.uniform(0.35F, 0.8F);
    look.defocus_px = random.uniform(0.3F, 0.9F);
    look.shutter *= 0.2F;
  }
}

}  // namespace oreflow::frothsim
