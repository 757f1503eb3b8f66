// Seeded searches for the least cost in a box. They ask for costs in batches, which may be worked out in
// parallel, and the result depends on nothing but the seed and those costs.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <vector>

namespace oreflow::core {

enum class SearchMethod : std::uint8_t { sparrow, genetic, swarm };
inline constexpr std::array kSearchMethodNames{"sparrow", "genetic", "swarm"};

struct SearchSettings {
  SearchMethod method = SearchMethod::sparrow;
  int iterations = 100;
  int population = 20;
  int seed = 0;
  // Of sparrows: ST, and the shares PD and SD of the flock.
  double safety = 0.6;
  double producers = 0.7;
  double scouts = 0.2;
};

// Every coordinate runs from 0 to 1.
using SearchPoint = std::vector<double>;
// Infinite for a point that is of no use.
using BatchCost = std::function<std::vector<double>(const std::vector<SearchPoint>&)>;

struct Minimum {
  SearchPoint point;          // of equally good ones, the first that was found
  std::vector<double> curve;  // the least cost at the start, and after each iteration
};

Minimum minimise(const SearchSettings& settings, std::size_t dimensions, const BatchCost& cost);

}  // namespace oreflow::core
