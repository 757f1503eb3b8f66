#pragma once

#include <nlohmann/json_fwd.hpp>

#include "learning/labels.hpp"
#include "tracking/estimate_log.hpp"
#include "tracking/settings.hpp"
#include "tracking/standing.hpp"

namespace oreflow::tracking {

// One predictor in service, and its shadow, beside the assays of their target.
class TargetTrack {
 public:
  TargetTrack(EstimateLog::Series& series, const EstimateLog::Series* shadow, std::string assay_name,
              const Settings& settings, double lag_s);

  // `known_until_s` is the time up to which the history has the estimates.
  void update(history::History& history, const std::vector<history::Assay>& assays, double known_until_s);

  EstimateLog::Series& series() const { return series_; }
  const Standing& standing() const { return standing_; }
  std::size_t matched() const;
  std::string drift_text() const;
  std::string scores_text() const;
  // One entry of the ask's `targets`.
  nlohmann::json report(EstimateLog& log) const;

 private:
  using Guess = std::function<std::optional<double>(const Check&)>;

  double value_of(const Cell& cell);
  std::optional<double> said(history::History& history, const EstimateLog::Series& series,
                             history::Period period);
  // On the checks that the model and, if asked, the shadow have an estimate for.
  std::optional<core::Scores> scores(const Guess& value, bool beside_shadow) const;
  double expected_error() const;

  EstimateLog::Series& series_;
  const EstimateLog::Series* shadow_;
  std::string assay_name_;
  double lag_s_;
  core::Labels names_;  // only its classes: the model's, then any others that turn up
  Policy policy_;

  std::vector<Check> checks_;
  std::size_t waiting_ = 0;
  Standing standing_;
};

}  // namespace oreflow::tracking
