// The graphs of one command, checked one by one and against each other.
#pragma once

#include "graph/graph.hpp"

namespace oreflow::core {

// A subscription, with the port and columns that it names.
struct Link {
  const Subscription* subscription;
  std::size_t line;
  Port port;
  std::vector<std::size_t> columns;
};

struct Plant {
  std::vector<Graph> lines;
  std::vector<Link> links;
};

struct PlantRequest {
  std::vector<std::string> graphs;
  Folders shipped;
  std::vector<Override> overrides;
  bool together = true;  // false: they need not be one run, so may share outputs and miss each other
};

// The plant is of use only if no error was added. Errors come sorted by place.
Plant check_plant(const PlantRequest& request, Environment& environment, Errors& errors);

}  // namespace oreflow::core
