// The learners' vector code. Every sum runs in one order and nothing is fused, so that a model is the
// same on every processor.
#pragma once

#include <cstdint>

#include "matrix.hpp"

namespace oreflow::learners {

// sum += a b. The columns of `sum` must be adjacent in memory.
void add_product(View<const double> a, View<const double> b, View<double> sum);
void add_product(View<const float> a, View<const float> b, View<float> sum);

// e to the power of each value, which is at most 0. Never below 1e-100, so products stay fast.
void exponentiate(std::span<double> values);

// exp(-gamma distance) of each squared distance, to about seven digits.
void to_gaussian(float gamma, std::span<float> distances);

// A block holds the first coordinate of this many points, then their second, and so on.
inline constexpr std::size_t kBlockPoints = 32;
// The squared distance of each point of the blocks.
void measure_blocks(std::span<const float> blocks, std::span<const float> from, std::span<float> distances);

enum class Activation : std::uint8_t { tanh, relu, logistic };
void activate(Activation activation, std::span<float> values);
// Multiplies each error by the activation's slope where it gave that output.
void apply_slope(Activation activation, std::span<const float> outputs, std::span<float> errors);

// Kingma and Ba (2015), with their constants. `rate` includes the correction of the moments' bias.
struct Adam {
  static constexpr float kFirstDecay = 0.9F;
  static constexpr float kSecondDecay = 0.999F;
  std::vector<float> gradient;  // cleared by a step
  std::vector<float> first_moment;
  std::vector<float> second_moment;
};
void adam_step(Adam& adam, float rate, std::span<float> weights);

}  // namespace oreflow::learners
