#pragma once

#include <oreflow/trainable.hpp>

#include "graph/document.hpp"
#include "graph/node_host.hpp"

namespace oreflow::core {

struct Port {
  std::size_t node;
  std::size_t output;
};

struct GraphNode {
  std::string name;
  std::string type_name;
  Location where;
  const NodeType* type = nullptr;
  // The host comes first, so that it outlives the node.
  std::unique_ptr<NodeHost> host;
  std::unique_ptr<Node> node;
  std::vector<OutputInfo> outputs;
  std::vector<std::vector<Port>> edges;  // for each of type->inputs; a feedback input may have none
  std::uint64_t wired_outputs = 0;       // a bit for each that an edge reads
  Setup setup;
  Verdict caveat;  // holds for all that it gives

  bool stateful() const { return type->stateful && !setup.stateless; }
  // An actuator runs for every sample, even one that its inputs skip. So its first input is not the graph's
  // to wire: it is Layers, of the source and of the first record, which is missing from them where it was
  // skipped.
  bool is_actuator() const { return type_name.starts_with(kActuatorPrefix); }
  // The position of the output that `setup.output_columns` describes.
  std::optional<std::size_t> record_output() const;
  Trainable* trainable() const { return dynamic_cast<Trainable*>(node.get()); }
};

// A line that has passed every check. Its source comes first, and every node after all its inputs.
struct Graph {
  std::string name;
  std::vector<GraphNode> nodes;

  // From "node" or "node.output". Throws SettingError.
  Port find_port(const Setting& address) const;
  const OutputInfo& output(Port port) const { return nodes[port.node].outputs[port.output]; }
};

using FittedNodes = std::map<std::string, FittedState>;  // by node name

// Makes and prepares the nodes. The graph is of use only if no error was added.
Graph check_graph(const Document& document, Environment& environment, Errors& errors,
                  const FittedNodes& fitted = {});

}  // namespace oreflow::core
