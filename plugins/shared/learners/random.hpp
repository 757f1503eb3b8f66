#pragma once

#include <cstdint>
#include <oreflow/param.hpp>
#include <span>

namespace oreflow::learners {

// SplitMix64. The standard distributions are not used: their output differs between libraries.
class Random {
 public:
  explicit Random(int seed) : state_(static_cast<std::uint64_t>(seed)) {}

  // From 0, and below 1.
  double uniform() { return static_cast<double>(bits() >> 11) * 0x1p-53; }
  std::size_t below(std::size_t end) {
    return static_cast<std::size_t>(uniform() * static_cast<double>(end));
  }
  // Moves a random one of the items from `position` on to there.
  void draw(std::span<std::size_t> items, std::size_t position) {
    std::swap(items[position], items[position + below(items.size() - position)]);
  }
  void shuffle(std::span<std::size_t> items) {
    for (std::size_t i = 0; i < items.size(); ++i) draw(items, i);
  }

 private:
  std::uint64_t bits() {
    std::uint64_t z = state_ += 0x9e3779b97f4a7c15U;
    z = (z ^ (z >> 30)) * 0xbf58476d1ce4e5b9U;
    z = (z ^ (z >> 27)) * 0x94d049bb133111ebU;
    return z ^ (z >> 31);
  }

  std::uint64_t state_;
};

struct Seed : Param<int> {
  explicit Seed(Node* node) : Param(node, "seed", 0, "start of the random draws") {}
};

}  // namespace oreflow::learners
