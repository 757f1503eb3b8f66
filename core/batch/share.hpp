#pragma once

#include "batch/notes.hpp"
#include "service/line_plan.hpp"

namespace oreflow::batch {

// One thing that a worker's operator has let it do.
struct Share {
  core::LinePlan plan;
  Recipe recipe;

  // The workers' part, with fresh nodes.
  core::Graph graph(core::Environment& environment) const;
};

// Running the line, unless it lacks its model, and measuring for each way to train it. Throws GraphErrors
// where its source cannot read an archive.
std::vector<Share> shares_of(const core::CheckedLine& line, core::Environment& environment);

// Makes the graph's source read that clip. Throws where the clip is not there, or not the same.
void aim_at(const core::Graph& graph, const std::string& input, const Order& order);

}  // namespace oreflow::batch
