#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <sstream>

#include "network_node.hpp"

namespace oreflow::networks {
namespace {

struct NetworkClassifier : VectorNode {
  Param<std::vector<std::string>> classes{
      this, "classes", std::vector<std::string>(),
      "one name for each output value; by default the model's own, or else numbers from 0"};
  Choice scores{this, "scores", {"logits", "probabilities"}, "what the model gives: logits get a softmax"};

  Column best_class{this, "class", "the most likely class", ColumnKind::text};
  Column confidence{this, "confidence", "the model's probability for that class, 0 to 1"};

  void inspect(const Network& network) override {
    VectorNode::inspect(network);
    if (length() < 2)
      throw std::runtime_error("it gives one value, and a classifier needs one for each class");
    names_ = *classes;
    if (const auto own = network.metadata().find("oreflow.classes");
        names_.empty() && own != network.metadata().end()) {
      std::istringstream lines(own->second);
      for (std::string name; std::getline(lines, name);) names_.push_back(name);
    }
    if (names_.empty())
      while (names_.size() < length()) names_.push_back(std::to_string(names_.size()));
    if (names_.size() != length())
      throw std::runtime_error(fmt::format("it gives {} values, for {} classes", length(), names_.size()));
  }

  Record operator()(const Frame& frame, Context& context) const {
    const std::vector<double> values = vector_for(frame, context);
    const auto best = std::ranges::max_element(values);
    return {{confidence, *scores == "logits" ? softmax(*best, values) : checked(*best, values)},
            {best_class, names_[best - values.begin()]}};
  }

 private:
  static double softmax(double best, const std::vector<double>& logits) {
    double total = 0;
    for (const double logit : logits) total += std::exp(logit - best);
    return 1 / total;
  }

  static double checked(double best, const std::vector<double>& probabilities) {
    if (best > 1 || std::ranges::min(probabilities) < 0)
      throw std::runtime_error("the network's values are not probabilities: set scores to logits");
    return best;
  }

  std::vector<std::string> names_;
};

OREFLOW_NODE(NetworkClassifier, "classify.network",
             "Classifies frames with an ONNX model that is trained already");

}  // namespace
}  // namespace oreflow::networks
