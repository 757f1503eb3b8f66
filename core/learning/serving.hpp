// A model and the graph that is to use it.
#pragma once

#include "learning/model.hpp"

namespace oreflow::core {

std::map<std::string, Model::NodeSettings> settings_to_store(const Candidate& candidate);

// Of the node at that position.
Model::NodeSettings settings_of(const Graph& graph, std::size_t position);

struct Difference {
  std::string key;  // node.parameter
  std::string then;
  std::string now;
};
// In type, inputs or the settings that both have.
std::vector<Difference> differences(const std::string& node, const Model::NodeSettings& then,
                                    const Model::NodeSettings& now);

// The graph with the model's choices applied. Throws GraphErrors where the graph is not the one that the
// model learned on, saying what differs.
Candidate candidate_for(const Model& model, const Document& document, Environment& environment);

// For scoring: that one candidate for each of the model's predictors.
Plan plan_for(const Model& model, const Document& document, Environment& environment);

// The name of the node that averages for this one, in a model with a window.
inline std::string window_before(const std::string& node) { return node + "_window"; }

// That graph with its nodes fitted, and the model's window before them: ready to run. Each regressor
// is inside a Correction.
Graph serving_graph(const Model& model, const Document& document, Environment& environment, Errors& errors);

}  // namespace oreflow::core
