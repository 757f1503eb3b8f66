#pragma once

#include <array>

#include "runtime/slot.hpp"

namespace oreflow::core {

// What a line has done so far.
struct LineReport {
  static constexpr std::size_t kMaxReasons = 100;

  struct NodeTime {
    std::string name;
    std::string type;
    std::uint64_t calls = 0;
    std::uint64_t errors = 0;
    Clock::duration worked{};
    std::string first_error;
  };

  std::string name;
  std::optional<std::uint64_t> total;
  std::uint64_t samples = 0;
  std::array<std::uint64_t, 3> by_quality{};  // each sample under the worst of its values
  std::map<std::string, std::uint64_t> reasons;
  std::uint64_t dropped = 0;
  std::vector<NodeTime> nodes;
  std::optional<std::string> failure;

  LineReport() = default;
  explicit LineReport(const Graph& graph);
  void count(const Slot& slot);
};

}  // namespace oreflow::core
