#pragma once

#include "graph/graph.hpp"

namespace oreflow::core {

// Gives each edge of a node's `in:` and `feedback:` to the input that takes its type.
// False where that was not possible, be it for a fault of another node.
bool wire(Graph& graph, std::size_t position, const Setting& entry, Errors& errors);

// Node positions, each after its inputs and the source first. Throws SettingError for a cycle.
std::vector<std::size_t> running_order(const Graph& graph, const Setting& entries);

}  // namespace oreflow::core
