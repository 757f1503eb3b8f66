#pragma once

#include "graph/graph.hpp"
#include "guard/guarded_node.hpp"

namespace oreflow::core {

// Of an actuator that has started.
inline Controller& controller_of(const GraphNode& node) {
  return static_cast<GuardedNode&>(*node.node).controller();
}

}  // namespace oreflow::core
