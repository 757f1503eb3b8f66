#pragma once

#include "graph/graph.hpp"
#include "learning/measured.hpp"

namespace oreflow::core {

// Whether the graph is only a source that makes each record by itself, as a table does.
bool is_bare_table(const Graph& graph);
// What a run of such a graph would give at that output. Handing out rows one by one would take longer than
// making them.
Measured read_rows(Graph& graph, const std::string& address);

}  // namespace oreflow::core
