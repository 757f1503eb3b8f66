// The graphs of one command, checked one by one and against each other.
#pragma once

#include "graph/graph.hpp"

namespace oreflow::core {

// A subscription, with the port and columns that it names.
struct Link {
  const Subscription* subscription;
  Port port;
  std::vector<std::size_t> columns;
};

// Throws SettingError, at `where`, unless the followed line has them.
Link link_to(const Graph& followed, const Subscription& subscription, const Location& where);

struct Plant {
  std::vector<Graph> lines;
};

// Unless `together`, the lines need not be one run, so may share outputs and miss each other. The plant is of
// use only if no error was added.
Plant join_lines(std::vector<Graph> lines, bool together, Environment& environment, Errors& errors);

// Faults in graphs or options: the program ends with status 2.
struct GraphErrors : std::exception {
  explicit GraphErrors(Errors all) : errors(std::move(all)) {}
  Errors errors;  // by place, each once
  const char* what() const noexcept override { return errors.front().what(); }
};
void throw_if_any(Errors errors);

}  // namespace oreflow::core
