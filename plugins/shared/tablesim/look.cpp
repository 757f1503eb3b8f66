#include "tablesim/look.hpp"

namespace oreflow::tablesim {
namespace {

cv::Vec3f tinted(float level, float tint, Random& random) {
  return {level * random.factor(tint), level * random.factor(tint), level * random.factor(tint)};
}

Corners random_view(Random& random) {
  const cv::Point2f centre(kPictureWidth / 2, kPictureHeight / 2);
  const float zoom = random.uniform(0.85F, 1.1F);
  const float roll = random.within(0.06F);
  const cv::Point2f shift{random.within(30), random.within(25)};
  const float taper = random.uniform(-50, 90);
  Corners view = kStandardView;
  view[0].x -= taper;
  view[1].x += taper;
  for (cv::Point2f& corner : view) {
    const cv::Point2f arm = (corner - centre) * zoom;
    corner = centre + shift + cv::Point2f(arm.x - roll * arm.y, arm.y + roll * arm.x);
  }
  return view;
}

}  // namespace

Site random_site(Random& random) {
  const float deck = random.uniform(0.4F, 0.8F);
  return {.seed = random.bits(),
          .view = random_view(random),
          .deck = tinted(deck, 0.15F, random),
          .ore = tinted(deck * random.uniform(0.15F, 0.5F), 0.15F, random),
          .floor = tinted(deck * random.uniform(0.1F, 0.5F), 0.15F, random),
          .riffles = random.uniform(12, 34),
          .riffle_depth = random.uniform(0.08F, 0.35F),
          .stains = random.uniform(0, 0.12F),
          .clutter = random.uniform(0.1F, 0.5F),
          .blur_px = random.chance(0.5F) ? random.uniform(1, 4) : 0};
}

Lighting random_lighting(Random& random) {
  const float level = random.log_uniform(0.55F, 1.3F);
  return {.lamp = tinted(level, 0.06F, random),
          .falloff = {random.within(0.5F), random.within(0.4F)},
          .vignette = random.uniform(0, 0.35F),
          .glare_at = {random.uniform(150, 870), random.uniform(120, 650)},
          .glare_px = random.uniform(40, 130),
          .glare = random.uniform(0.1F, 0.8F),
          .shadow = random.chance(0.4F) ? random.uniform(0.1F, 0.35F) : 0,
          .shadow_at_px = random.within(300),
          .shadow_turn = random.within(frothsim::kPi),
          .noise = random.log_uniform(0.005F, 0.025F)};
}

}  // namespace oreflow::tablesim
