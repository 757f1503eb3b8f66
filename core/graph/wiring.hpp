#pragma once

#include <unordered_map>

#include "graph/graph.hpp"

namespace oreflow::core {

// Makes the edges of a graph whose nodes still stand in the order of their entries.
class Wiring {
 public:
  Wiring(Graph& graph, const Setting& entries);

  // Gives each edge of a node's `in:` and `feedback:` to the input that takes its type.
  // False where that was not possible, be it for a fault of another node.
  bool wire(std::size_t position, Errors& errors);

  // Node positions, each after its inputs and the source first. Throws SettingError for a cycle.
  std::vector<std::size_t> running_order() const;

 private:
  std::optional<std::size_t> position_of(const Setting& address) const;

  Graph& graph_;
  const Setting& entries_;
  std::unordered_map<std::string, std::size_t> positions_;
};

}  // namespace oreflow::core
