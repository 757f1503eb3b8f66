#pragma once

#include "graph/graph.hpp"

namespace oreflow::core {

using Choices = std::vector<Override>;  // each of a node.parameter

// The graph with one point of its search applied, checked, and cut into the part that is run once over
// the data and the part that is fitted. What lies downstream of the predictors is in neither.
struct Candidate {
  // Of several predictors it is about the `named` one, by default the first in `learn.targets`.
  Candidate(Document base, Choices picked, Environment& environment, Errors& errors,
            const std::string& named = "");

  Choices choice;
  Document document;
  Graph graph;
  std::vector<std::size_t> measuring;     // nodes upstream of every trainable one, the source first
  std::vector<std::size_t> learning;      // trainable nodes and those between them, up to the predictor
  std::vector<std::size_t> all_learning;  // those of every predictor

  const GraphNode& predictor() const { return graph.nodes[learning.back()]; }
  Task task() const { return *predictor().trainable()->predicts(); }
  // Null unless a node of `learning` has that name.
  const GraphNode* learner(const std::string& name) const;
  std::string address(Port port) const { return graph.nodes[port.node].name + "." + graph.output(port).name; }
  bool reads_table() const { return graph.nodes[0].outputs[0].type.name == Record::kPortType; }
  // The source's own record: a table's row, or a simulator's truth.
  std::optional<Port> source_record() const;
};

// "model.c=10, model.gamma=0.1"
std::string choice_text(const Choices& choices);
// "model" of "model.c"
inline std::string node_of_key(const std::string& key) { return key.substr(0, key.find('.')); }

// The positions of these nodes and of all that they need, rising. Feedback that closes a loop through the
// source or through a trainable node is control, and not followed.
std::vector<std::size_t> with_upstream(const Graph& graph, std::vector<std::size_t> nodes);
// Only these nodes of the graph's document, and no feedback from any other.
Document part_of(const Document& document, const Graph& graph, const std::vector<std::size_t>& nodes);

// A node's parameters of one scope, as text, with their defaults filled in.
std::map<std::string, std::string> resolved_settings(const GraphNode& node, Scope scope);

}  // namespace oreflow::core
