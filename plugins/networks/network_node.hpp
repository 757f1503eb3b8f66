#pragma once

#include <oreflow/node.hpp>

#include "activation_map.hpp"
#include "network.hpp"

namespace oreflow::networks {

// Names what lines may share: one version of a file, put to one use. Throws where it is no file.
std::string sharing_key(const std::string& use, const std::string& path);

// A trained model keeps this and not the path, so the file may move but not change.
class DigestParam : public Param<std::string> {
 public:
  explicit DigestParam(Node* node);
  // Rejects another digest than the one asked for, and remembers this one.
  void settle(const std::string& path, const std::string& digest);
};

// Base of the nodes that run a network: finds the file, and shares it between lines.
class NetworkNode : public Node {
 public:
  void prepare(Setup& setup) final;
  void start() override;

 protected:
  // Throws, with the cause, where the network does not suit the node.
  virtual void inspect(const Network& network) = 0;
  const Network& network() const { return *network_; }

 private:
  Param<std::string> path_{this, "path", kRequired, "the ONNX model", Scope::site};
  DigestParam digest_{this};
  Choice precision_{this,
                    "precision",
                    {"fastest", "float32"},
                    "fastest computes in bfloat16 on processors that have it",
                    Scope::site};
  Param<std::string> export_{this, "export", "inception_v3.tv_in1k",
                             "arguments of `oreflow-tools export`, for the message about a missing file",
                             Scope::site};
  std::shared_ptr<const Network> network_;
};

// For a network whose first output is one vector, or a feature map whose channels are averaged into one.
class VectorNode : public NetworkNode {
 protected:
  void inspect(const Network& network) override;
  std::size_t length() const { return network().outputs()[0][1]; }
  // Gives the activation map too, where it is wanted.
  std::vector<double> vector_for(const Frame& frame, Context& context) const;

 private:
  Output<ActivationMap> activations_{
      this, "activations", "where the neurons are excited; skipped if the model gives no feature map"};
  std::optional<std::size_t> map_output_;
};

}  // namespace oreflow::networks
