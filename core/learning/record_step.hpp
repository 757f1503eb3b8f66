// Nodes that take and give records, run over measured rows without the runtime.
#pragma once

#include "learning/candidate.hpp"
#include "learning/measured.hpp"

namespace oreflow::core {

// The edges into a node, side by side, for some rows. It refers to the tracks.
class RecordInput {
 public:
  struct Edge {
    const Track* track;
    bool by_sample;  // otherwise it has just the rows at hand
  };

  RecordInput(const std::vector<Edge>& edges, const Rows& rows);
  RecordInput(const RecordInput&) = delete;
  RecordInput& operator=(const RecordInput&) = delete;

  const Columns& columns() const { return columns_; }
  const Rows& rows() const { return rows_; }
  // By position in the rows.
  const Reading& operator[](std::size_t i) const { return readings_[by_sample_ ? rows_[i] : i]; }

 private:
  Columns columns_;
  const Rows& rows_;
  std::vector<Reading> joined_;
  std::span<const Reading> readings_;
  bool by_sample_ = false;
};

// A new instance with the node's parameters. `run` is added to its seed, and `tuned` ones replace its own.
std::unique_ptr<Node> copy_of(const GraphNode& original, int run = 0, const Choices& tuned = {});

// One use of such a copy.
class RecordStep {
 public:
  enum class Errors : std::uint8_t { thrown, make_bad_rows };
  using Take = std::function<void(std::size_t, Reading&&)>;

  RecordStep(const GraphNode& original, std::unique_ptr<Node> copy, const RecordInput& input,
             Errors errors = Errors::thrown);

  // Without the node's prefix.
  const Columns& columns() const { return columns_; }
  // Gives each position in the rows with its output, from several threads unless the node keeps state.
  void run(const std::vector<Sample>& samples, const Take& take);
  std::vector<Reading> run(const std::vector<Sample>& samples);

 private:
  Reading call(const Reading& input, const Sample& sample, std::span<Value> outputs) const;

  const GraphNode& original_;
  std::unique_ptr<Node> copy_;
  const RecordInput& input_;
  Errors errors_;
  Columns columns_;
};

}  // namespace oreflow::core
