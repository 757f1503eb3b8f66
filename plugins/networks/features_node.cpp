#include "network_node.hpp"

namespace oreflow::networks {
namespace {

struct Features : VectorNode {
  Column features{this, "network_features", "the network's first output", ColumnKind::vector};

  Record operator()(const Frame& frame, Context& context) const {
    Record record;
    record.set(features, vector_for(frame, context));
    return record;
  }
};

OREFLOW_NODE(Features, "features.network",
             "Features from a neural network: any ONNX model that takes a picture");

}  // namespace
}  // namespace oreflow::networks
