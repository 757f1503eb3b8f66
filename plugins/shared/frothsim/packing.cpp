#include "frothsim/packing.hpp"

#include <algorithm>

namespace oreflow::frothsim {
namespace {

constexpr float kLongestStretch = 1.6F;

cv::Point2f unit(float angle_rad) { return {std::cos(angle_rad), std::sin(angle_rad)}; }

float patch_px(const Froth& froth) { return 60 + 1.8F * froth.size_px; }

/// How far, and which way, a bubble must move to clear another: zero if it need not.
cv::Point2f push_from(const Bubble& other, const Bubble& bubble, float squeeze) {
  const cv::Point2f apart = bubble.centre - other.centre;
  const float reach = other.radius * other.stretch + bubble.radius * bubble.stretch;
  if (apart.dot(apart) >= reach * reach) return {};
  const float distance = std::sqrt(apart.dot(apart));
  if (distance < 1e-3F) return {reach, 0};
  const cv::Point2f direction = apart / distance;
  const float a = radius_toward(other, direction);
  const float b = radius_toward(bubble, direction);
  return direction * std::max(0.F, a + b - squeeze * std::min(a, b) - distance);
}

}  // namespace

Locality locality_at(cv::Point2d place, const Froth& froth, std::uint64_t seed) {
  const cv::Point2d p = place / patch_px(froth);
  const auto field = [&](std::uint64_t which, double scale) {
    return value_noise(mix(seed, which), (0.8 * p.x + 0.6 * p.y) * scale, (0.8 * p.y - 0.6 * p.x) * scale);
  };
  cv::Point2f eddy{field(1, 1.3), field(2, 1.3)};
  eddy *= eddy.dot(eddy);  // most froth is round, and a few streaks are drawn far out
  return {.log_size = froth.patchiness * field(0, 1),
          .loading = field(3, 0.8),
          .height = 0.6F * field(4, 1.2) + 0.4F * field(5, 3.1),
          .tilt = cv::Point2f{field(6, 2), field(7, 2)} * 0.14F,
          .drag = eddy * (1.1F * froth.elongation) + unit(2 * froth.alignment_rad) * froth.alignment};
}

bool is_bare(cv::Point2d place, const Froth& froth, std::uint64_t seed) {
  if (froth.bare <= 0) return false;
  const cv::Point2d p = place / patch_px(froth);
  const float cover = 0.7F * value_noise(mix(seed, 8), 0.7 * p.x, 0.7 * p.y) +
                      0.3F * value_noise(mix(seed, 9), 2.3 * p.x, 2.3 * p.y);
  // The tangent-like curve undoes the bell shape of the noise, so that `bare` is near a share.
  const float level = 2 * froth.bare - 1;
  return cover <= level * (0.5F + 0.5F * std::pow(level, 8.F));
}

void dress(Bubble& bubble, const Locality& locality, const Froth& froth, Random& random) {
  const cv::Point2f drag =
      locality.drag + cv::Point2f{random.normal(), random.normal()} * (0.45F * froth.elongation);
  bubble.stretch = std::min(kLongestStretch, std::exp(std::sqrt(drag.dot(drag))));
  bubble.axis = unit(0.5F * std::atan2(drag.y, drag.x));
  bubble.bend = random.within(0.04F + 0.6F * (bubble.stretch - 1));
  bubble.taper = random.within(std::min(0.45F, 0.1F + 2 * froth.elongation));
  bubble.tilt = locality.tilt + cv::Point2f{random.normal(), random.normal()} * 0.06F;
  bubble.height = std::clamp(locality.height + 0.25F * random.normal(), -1.F, 1.F);
  // The same mineral is spread over more film as a bubble grows, so large ones are the clearest.
  const float growth = std::min(1.6F, 0.45F + 1.4F * bubble.radius / froth.size_px);
  const float bald = (1 - froth.loading) * growth * std::exp(0.6F * locality.loading);
  bubble.loading = std::exp(-1.2F * bald * random.factor(0.5F));
  bubble.seed = random.bits();
}

float radius_toward(const Bubble& bubble, cv::Point2f direction) {
  const float along = direction.dot(bubble.axis) / bubble.stretch;
  const float across = (direction.x * bubble.axis.y - direction.y * bubble.axis.x) * bubble.stretch;
  return bubble.radius / std::sqrt(along * along + across * across);
}

bool settle(Bubble& bubble, std::span<const Bubble> others, float squeeze) {
  constexpr int kRounds = 4;
  float allowance = 1.3F * bubble.radius;
  for (int round = 0; round < kRounds; ++round) {
    float worst = 0;
    for (const Bubble& other : others) {
      const cv::Point2f push = push_from(other, bubble, squeeze);
      if (push == cv::Point2f()) continue;
      const float length = std::sqrt(push.dot(push));
      allowance -= length;
      if (allowance < 0) return false;
      worst = std::max(worst, length);
      bubble.centre += cv::Point2d(push);
    }
    if (worst < 0.08F * bubble.radius) return true;
  }
  return false;
}

std::vector<Bubble> refill(const Bubble& burst, const Froth& froth, Random& random) {
  constexpr int kDarts = 160;
  const float smallest = std::max(froth.finest_px / 2, burst.radius / 9);
  const float largest = std::max(smallest, burst.radius / 3);
  const Locality locality{.height = burst.height - 0.3F, .tilt = burst.tilt, .drag = {}};
  std::vector<Bubble> bubbles;
  for (int dart = 0; dart < kDarts; ++dart) {
    const float left = 1 - static_cast<float>(dart) / kDarts;
    const cv::Point2f direction = unit(random.within(kPi));
    const float out = radius_toward(burst, direction);
    Bubble bubble;
    bubble.radius = smallest + (largest - smallest) * std::pow(left, 8.F);
    bubble.centre =
        burst.centre + cv::Point2d(direction * ((out - 0.7F * bubble.radius) * std::sqrt(random.uniform())));
    if (!settle(bubble, bubbles, froth.squeeze) || cv::norm(bubble.centre - burst.centre) > out) {
      continue;
    }
    dress(bubble, locality, froth, random);
    bubbles.push_back(bubble);
  }
  return bubbles;
}

cv::Point2d coalesce(std::vector<Bubble>& bubbles, float largest_radius, Random& random) {
  const auto chosen = bubbles.begin() + static_cast<std::ptrdiff_t>(random.below(bubbles.size()));
  Bubble small = *chosen;
  bubbles.erase(chosen);
  Bubble& large = *std::ranges::min_element(
      bubbles, {}, [&](const Bubble& other) { return cv::norm(other.centre - small.centre) - other.radius; });
  if (large.radius < small.radius) std::swap(large, small);
  const float radius = std::hypot(large.radius, small.radius);
  const float share = small.radius * small.radius / (radius * radius);
  large.centre += (small.centre - large.centre) * share;
  large.radius = std::min(radius, largest_radius);
  return large.centre;
}

}  // namespace oreflow::frothsim
