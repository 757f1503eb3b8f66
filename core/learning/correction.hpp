#pragma once

#include <atomic>

#include "graph/graph.hpp"

namespace oreflow::core {

// Stands in a graph in place of a fitted regressor, and adds to its estimates a bias that may change while
// the line runs. Everything downstream sees the sum.
class Correction : public Trainable {
 public:
  // Takes the place of a node that has been prepared.
  static void install(GraphNode& place);

  void set_bias(double bias) { bias_ = bias; }

  std::optional<Task> predicts() const override { return Task::regression; }
  void fit(const Dataset& data) override { regressor_->fit(data); }
  void save(FittedState& state) const override { regressor_->save(state); }
  void load(const FittedState& state) override { regressor_->load(state); }
  void start() override { regressor_->start(); }
  void reset() override { regressor_->reset(); }
  void finish(bool succeeded) override { regressor_->finish(succeeded); }

 private:
  static void call(Node& node, Context& context);

  std::unique_ptr<Trainable> regressor_;
  const NodeType* regressor_type_ = nullptr;
  NodeType type_;
  std::size_t estimate_ = Record::kAbsent;
  std::atomic<double> bias_ = 0;
};

// A graph that is served has a trait that names its model.
inline constexpr std::string_view kModelTrait = "model ";
std::string served_model_id(const Graph& graph);

// The position in a predictor's record of `class` or `estimate`, whatever its prefix.
std::size_t answer_column(const GraphNode& predictor);

}  // namespace oreflow::core
