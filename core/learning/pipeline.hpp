#pragma once

#include "learning/evaluation.hpp"
#include "learning/labels.hpp"
#include "learning/plan.hpp"

namespace oreflow::core {

// The learning part of a candidate, applied to measured rows. Every call makes fresh nodes, so calls
// share nothing and may run at once.
class Pipeline {
 public:
  // `withheld` columns are never features.
  Pipeline(const Candidate& candidate, std::shared_ptr<const Measured> measured, const Labels& labels,
           std::set<std::string> withheld);

  const Candidate& candidate() const { return candidate_; }
  const Measured& measured() const { return *measured_; }

  // Why a sample can be neither learned from nor scored; empty if it can.
  std::string unusable_because(std::size_t row) const;
  // Of what the first trainable node gets: the features, their values, and a message for each left out.
  Dataset inputs(const Rows& rows, std::vector<std::string>* dropped = nullptr) const;

  // `parts` is by sample. `run` is added to every seed.
  FittedNodes fit(const Rows& rows, const std::vector<int>& parts, int run = 0) const;
  // For the labelled rows that get an answer.
  std::vector<Prediction> predict(const FittedNodes& fitted, const Rows& rows) const;
  // The columns that the predictor gets.
  std::vector<std::string> selected(const FittedNodes& fitted) const;

 private:
  using Outputs = std::map<std::size_t, Track>;  // of learning nodes, by position in the rows at hand

  Track joined(std::size_t node, const Outputs& outputs, const Rows& rows) const;
  Dataset dataset(const Track& input, const Rows& rows, const std::vector<int>* parts,
                  std::vector<std::string>* dropped) const;
  std::unique_ptr<Node> fresh(std::size_t node, int run) const;
  Track apply(std::size_t node, const FittedNodes& fitted, const Track& input, const Rows& rows) const;
  Outputs apply_all(const FittedNodes& fitted, const Rows& rows) const;

  const Candidate& candidate_;
  std::shared_ptr<const Measured> measured_;
  const Labels& labels_;
  std::set<std::string> withheld_;
  std::vector<const Track*> sources_;  // the measured tracks that it reads
};

}  // namespace oreflow::core
