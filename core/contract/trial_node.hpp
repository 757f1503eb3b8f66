#pragma once

#include "contract/specimens.hpp"
#include "graph/document.hpp"
#include "graph/node_host.hpp"

namespace oreflow::core {

// One instance of a node, called without a graph.
class TrialNode {
 public:
  struct Answer {
    std::vector<Value> outputs;
    std::string error;
    std::string digest;  // equal for equal answers
  };

  // Throws SettingError.
  TrialNode(const std::string& type, const std::vector<Override>& settings, Environment& environment);
  ~TrialNode();

  Trainable* trainable() const { return dynamic_cast<Trainable*>(node_.get()); }
  // Prepares and starts it.
  void start();
  bool stateful() const { return type_.stateful && !setup_.stateless; }
  void begin_clip();
  // Fatal passes through.
  Answer call(const Specimen& specimen, std::uint64_t sequence) const;
  std::vector<OutputInfo> outputs() const { return type_.outputs(*node_); }

 private:
  const NodeType& type_;
  NodeHost host_;
  std::unique_ptr<Node> node_;
  Setup setup_;
  bool started_ = false;
};

}  // namespace oreflow::core
