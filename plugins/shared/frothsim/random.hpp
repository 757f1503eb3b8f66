#pragma once

#include <cmath>
#include <cstdint>
#include <numbers>

namespace oreflow::frothsim {

inline constexpr float kPi = std::numbers::pi_v<float>;

/// One seed from two (the SplitMix64 finaliser).
constexpr std::uint64_t mix(std::uint64_t a, std::uint64_t b) {
  std::uint64_t z = (a ^ (a >> 29)) * 0xd1342543de82ef95U + (b + 1) * 0x9e3779b97f4a7c15U;
  z = (z ^ (z >> 30)) * 0xbf58476d1ce4e5b9U;
  z = (z ^ (z >> 27)) * 0x94d049bb133111ebU;
  return z ^ (z >> 31);
}

/// Seeded draws. The standard distributions are not used: their output differs between libraries.
/// Draw once per statement, or inside braces, where the order of evaluation is fixed.
class Random {
 public:
  explicit Random(std::uint64_t seed) : seed_(seed) {}

  std::uint64_t bits() { return mix(seed_, count_++); }
  float uniform() { return static_cast<float>(bits() >> 40) * 0x1p-24F; }
  float uniform(float low, float high) { return low + (high - low) * uniform(); }
  float log_uniform(float low, float high) { return low * std::pow(high / low, uniform()); }
  float within(float limit) { return uniform(-limit, limit); }
  bool chance(float probability) { return uniform() < probability; }
  std::size_t below(std::size_t count) { return bits() % count; }

  /// Mean 0, deviation 1, never beyond 3.47: a sum of four uniforms.
  float normal() {
    const std::uint64_t z = bits();
    const std::uint64_t sum = (z & 0xffff) + (z >> 16 & 0xffff) + (z >> 32 & 0xffff) + (z >> 48);
    return (static_cast<float>(sum) * 0x1p-16F - 2) * std::numbers::sqrt3_v<float>;
  }

  /// A log-normal factor with median 1.
  float factor(float log_sigma) { return std::exp(log_sigma * normal()); }

  /// `mean` rounded up or down so that it is kept on average.
  int count(float mean) { return static_cast<int>(mean + uniform()); }

 private:
  std::uint64_t seed_;
  std::uint64_t count_ = 0;
};

/// Smooth noise on the whole plane, in -1..1, with features one unit across.
inline float value_noise(std::uint64_t seed, double x, double y) {
  const auto column = static_cast<std::int64_t>(std::floor(x));
  const auto row = static_cast<std::int64_t>(std::floor(y));
  const auto corner = [&](std::int64_t right, std::int64_t down) {
    const auto place = static_cast<std::uint64_t>((row + down) * 0x3779b97f + column + right);
    return static_cast<float>(mix(seed, place) >> 40) * 0x1p-23F - 1;
  };
  const auto ease = [](double t) { return static_cast<float>(t * t * (3 - 2 * t)); };
  const auto blend = [](float a, float b, float t) { return a + (b - a) * t; };
  const float across = ease(x - static_cast<double>(column));
  return blend(blend(corner(0, 0), corner(1, 0), across), blend(corner(0, 1), corner(1, 1), across),
               ease(y - static_cast<double>(row)));
}

}  // namespace oreflow::frothsim
