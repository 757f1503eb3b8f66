#pragma once

#include "learning/candidate.hpp"
#include "learning/evaluation.hpp"
#include "learning/labels.hpp"

namespace oreflow::core {

class RecordInput;
class RecordStep;

// The learning part of a candidate, applied to measured rows. Every call makes fresh nodes, so calls
// share nothing and may run at once.
class Pipeline {
 public:
  using Outputs = std::map<std::size_t, Track>;  // of learning nodes, by position in the rows at hand

  // A fit as far as it is the same for many settings.
  struct Start {
    Rows rows;
    const std::vector<int>* parts = nullptr;  // its caller keeps them
    int run = 0;
    std::size_t step = 0;  // in the candidate's `learning`; the nodes before it are fitted
    FittedNodes fitted;
    Outputs outputs;
    Dataset data;  // for the node at that step
  };

  // `withheld` columns are never features.
  Pipeline(const Candidate& candidate, std::shared_ptr<const Measured> measured, const Labels& labels,
           std::set<std::string> withheld);

  const Candidate& candidate() const { return candidate_; }
  const Measured& measured() const { return *measured_; }

  // Whether a node on its way needs the rows that went before.
  bool keeps_state() const;
  // Whether a sample can be learned from and scored.
  bool can_use(std::size_t row) const;
  // Of one that cannot.
  std::string unusable_because(std::size_t row) const;
  // What the first trainable node gets.
  Dataset inputs(const Rows& rows) const;
  // A message for each column that is left out of that.
  std::vector<std::string> dropped_columns(const Rows& rows) const;

  // `parts` is by sample. `run` is added to every seed. `tuned` parameters replace the candidate's.
  FittedNodes fit(const Rows& rows, const std::vector<int>& parts, int run = 0,
                  const Choices& tuned = {}) const;
  // The same in two steps. The first stops at the first node that `tuned` names, or else at the predictor.
  Start start_fit(const Rows& rows, const std::vector<int>& parts, int run, const Choices& tuned) const;
  FittedNodes finish_fit(const Start& start, const Choices& tuned) const;
  // For the labelled rows that get an answer.
  std::vector<Prediction> predict(const FittedNodes& fitted, const Rows& rows,
                                  const Choices& tuned = {}) const;
  // The columns that the predictor gets.
  std::vector<std::string> selected(const FittedNodes& fitted) const;

 private:
  RecordInput input_of(std::size_t node, const Outputs& outputs, const Rows& rows) const;
  Dataset dataset(const RecordInput& input, const std::vector<int>* parts) const;
  // Fits a node if it is trainable, by default on what its inputs give. Adds its output unless it is the
  // predictor.
  void fit_node(std::size_t node, const Start& start, const Dataset* data, const Choices& tuned,
                FittedNodes& fitted, Outputs& outputs) const;
  RecordStep step_of(std::size_t node, const FittedNodes& fitted, const RecordInput& input,
                     const Choices& tuned) const;
  Track apply(std::size_t node, const FittedNodes& fitted, const RecordInput& input,
              const Choices& tuned) const;
  // Of the nodes before the predictor.
  Outputs apply_all(const FittedNodes& fitted, const Rows& rows, const Choices& tuned) const;

  const Candidate& candidate_;
  std::shared_ptr<const Measured> measured_;
  const Labels& labels_;
  std::set<std::string> withheld_;
  std::vector<const Track*> sources_;  // the measured tracks that it reads
};

}  // namespace oreflow::core
