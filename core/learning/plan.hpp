// A graph as `train` and `eval` see it.
#pragma once

#include "graph/graph.hpp"

namespace oreflow::core {

// The graph with one point of its search applied, checked, and cut into the part that is run once over
// the data and the part that is fitted.
struct Candidate {
  Candidate(Document base, std::vector<Override> picked, Environment& environment, Errors& errors);

  std::vector<Override> choice;
  Document document;
  Graph graph;
  std::vector<std::size_t> measuring;  // nodes upstream of every trainable one, the source first
  std::vector<std::size_t> learning;   // trainable nodes and those between them, in order

  const GraphNode& predictor() const { return graph.nodes[learning.back()]; }
  Task task() const { return *predictor().trainable()->predicts(); }
  std::string address(Port port) const { return graph.nodes[port.node].name + "." + graph.output(port).name; }
  bool reads_table() const { return graph.nodes[0].outputs[0].type.name == Record::kPortType; }
  // The source's own record: a table's row, or a simulator's truth.
  std::optional<Port> source_record() const;
  // "model.c=10, model.gamma=0.1"
  std::string choice_text() const;
};

// The graph's `learn:` section.
struct Plan {
  static constexpr std::size_t kMaxCandidates = 1000;

  Plan(const Document& document, Environment& environment, Errors& errors);

  std::string name;
  std::string target;
  std::vector<std::string> assays;  // columns of the source that are known only in training
  int folds = 5;
  int repeats = 1;
  std::vector<Candidate> candidates;
};

// A node's parameters of one scope, as text, with their defaults filled in.
std::map<std::string, std::string> resolved_settings(const GraphNode& node, Scope scope);

}  // namespace oreflow::core
