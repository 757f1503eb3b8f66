// Which nodes of a graph workers run, clip by clip, and which stay with the one who started the job.
#pragma once

#include <oreflow/divisible.hpp>

#include "graph/graph.hpp"

namespace oreflow::batch {

using Names = std::set<std::string>;

// Null where the source is of another kind.
Divisible* divisible_source(const core::Graph& graph);

// By node: whether workers run it. Sinks, side inputs, actuators, what keeps state over records (an alarm
// outlasts a clip) and all that follows them stay.
std::vector<bool> for_workers(const core::Graph& graph);
// A sink with an empty path.
bool is_turned_off(const core::GraphNode& node);
// The workers' outputs that the other nodes read, as "node.output". Throws GraphErrors unless all are
// records.
Names crossing_outputs(const core::Graph& graph);
core::Graph workers_part(core::Graph graph);

// Digests of all that shapes the workers' results, under names that are fit to show.
using Recipe = std::map<std::string, std::string>;
// Of the program and its plugins.
Recipe installed_recipe(const core::Registry& registry);
// Adds the workers' part of the graph, and the model if there is one.
Recipe recipe_of(const core::Graph& graph, const std::string& model_id, Recipe installed);
std::vector<std::string> differences(const Recipe& one, const Recipe& other);

}  // namespace oreflow::batch
