// A graph's `learn:` section: how `train` and `eval` treat it.
#pragma once

#include "learning/candidate.hpp"
#include "learning/minimise.hpp"

namespace oreflow::core {

struct TunedRange {
  std::string key;  // node.parameter
  Range ends;
  bool logarithmic = false;
  Location where;

  // Null unless it is a number parameter of one of the candidate's own trainable nodes.
  const ParamInfo* parameter_of(const Candidate& candidate) const;
};

struct Tuning {
  std::vector<TunedRange> ranges;
  std::vector<SearchMethod> methods;  // the first fits the model; `eval` compares the others with it
  SearchSettings settings;
  int folds = 3;
};

struct HoldOut {
  int training = 0;
  int test = 0;
};

// For one predictor.
struct Plan {
  static constexpr std::size_t kMaxCandidates = 1000;

  Plan() = default;
  // Of several predictors the main one is that with `main_target`, or else the first.
  Plan(const Document& document, Environment& environment, Errors& errors,
       const std::string& main_target = "");

  std::string name;
  std::string target;
  std::vector<std::string> assays;  // columns of the source that are known only in training
  int folds = 5;
  std::optional<HoldOut> hold_out;  // in place of the folds
  int repeats = 1;
  int search_rows = 20'000;      // of a longer table, a search sees a sample
  std::optional<double> screen;  // the reach of a box plot's whiskers, in interquartile ranges
  Tuning tuning;
  std::vector<Candidate> candidates;
  std::vector<Plan> others;  // of the graph's other predictors
};

}  // namespace oreflow::core
