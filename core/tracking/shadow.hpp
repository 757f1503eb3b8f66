#pragma once

#include "learning/measured.hpp"
#include "learning/model.hpp"

namespace oreflow::tracking {

// The fitted nodes of a second model, fed with a line's records. They are wired to nothing else.
class Shadow {
 public:
  // Throws SettingError or GraphErrors unless it learned on features measured as those of the model
  // `in_service`.
  Shadow(const core::Model& model, const core::Model& in_service, core::Document document,
         core::Environment& environment);

  // The outputs that it reads, as "node.output".
  std::vector<std::string> inputs() const;
  const core::Graph& graph() const { return graph_; }
  // Whether it must see every sample.
  bool keeps_state() const;

  void give(const std::string& input, core::Reading reading) {
    readings_[inputs_.at(input)] = std::move(reading);
  }
  // Once every input has been given. The result is by position in the graph.
  const std::vector<core::Reading>& step(const Sample& sample);

 private:
  core::Reading apply(const core::GraphNode& node, const Sample& sample) const;

  core::Graph graph_;
  std::map<std::string, std::size_t> inputs_;  // positions, by address
  std::vector<std::size_t> chain_;
  std::vector<core::Reading> readings_;
  std::optional<std::uint64_t> clip_;
};

}  // namespace oreflow::tracking
