// A model and the graph that is to use it.
#pragma once

#include "learning/model.hpp"

namespace oreflow::core {

std::map<std::string, Model::NodeSettings> settings_to_store(const Candidate& candidate);

// The graph with the model's choices applied. Throws GraphErrors where the graph is not the one that the
// model learned on, saying what differs.
Candidate candidate_for(const Model& model, const Document& document, Environment& environment);

// That graph with its nodes fitted, and the model's window before them: ready to run.
Graph serving_graph(const Model& model, const Document& document, Environment& environment, Errors& errors);

}  // namespace oreflow::core
