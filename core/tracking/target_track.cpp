#include "tracking/target_track.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <oreflow/json.hpp>

#include "learning/scores.hpp"
#include "learning/summary.hpp"
#include "tracking/stored_labels.hpp"

namespace oreflow::tracking {
namespace {

using nlohmann::json;

constexpr std::size_t kMostChecks = 200;
// A model that made no mistakes in training may still make a few.
constexpr double kLeastWrongShare = 0.3;

double width_of_range(const core::ModelTarget& target) {
  double least = HUGE_VAL;
  double most = -HUGE_VAL;
  for (const auto& label : target.labels) {
    least = std::fmin(least, label.second.number().value_or(NAN));
    most = std::fmax(most, label.second.number().value_or(NAN));
  }
  return std::max(most - least, 0.0);
}

}  // namespace

TargetTrack::TargetTrack(EstimateLog::Series& series, const EstimateLog::Series* shadow,
                         std::string assay_name, const Settings& settings, double lag_s)
    : series_(series),
      shadow_(shadow),
      assay_name_(std::move(assay_name)),
      lag_s_(lag_s),
      names_{.classes = series.target.classes} {
  const core::ModelTarget& target = series.target;
  policy_ = {.task = target.task,
             .recent = static_cast<std::size_t>(settings.recent),
             .max_bias = settings.max_bias.value_or(width_of_range(target)),
             .drift_limit = std::max(settings.drift_factor * expected_error(),
                                     target.task == Task::classification ? kLeastWrongShare : 0),
             .first_guess = value_of(target.trivial_answer)};
}

double TargetTrack::expected_error() const {
  const core::ModelTarget& target = series_.target;
  return target.task == Task::regression ? target.scores.rmse : 1 - target.scores.accuracy;
}

double TargetTrack::value_of(const Cell& cell) {
  if (cell.text() == nullptr) return cell.number().value_or(NAN);
  const double position = names_.position_of(*cell.text());
  if (position == static_cast<double>(names_.classes.size())) names_.classes.push_back(*cell.text());
  return position;
}

// The mean, or the commonest class.
std::optional<double> TargetTrack::said(history::History& history, const EstimateLog::Series& series,
                                        history::Period period) {
  const std::vector<history::Estimate> estimates =
      history.estimates(series.key, window_ends(period, series.window_s));
  if (estimates.empty()) return std::nullopt;
  double sum = 0;
  std::map<double, int> votes;
  for (const history::Estimate& estimate : estimates) {
    sum += value_of(estimate.value);
    if (policy_.task == Task::classification) ++votes[value_of(estimate.value)];
  }
  if (votes.empty()) return sum / static_cast<double>(estimates.size());
  return std::ranges::max_element(votes, {}, [](const auto& vote) { return vote.second; })->first;
}

void TargetTrack::update(history::History& history, const std::vector<history::Assay>& assays,
                         double known_until_s) {
  std::vector<Check> checks;
  if (policy_.task == Task::classification)
    for (const history::Label& label : history.labels())
      checks.push_back({label.period.from_s, label.period.to_s, value_of(label.state)});
  for (const history::Assay& assay : assays)
    if (policy_.task == Task::regression && assay.name == assay_name_)
      checks.push_back({assay.period.from_s, assay.period.to_s, assay.value});
  // People mark what they see, so a marked stretch has no lag.
  const double lag_s = policy_.task == Task::regression ? lag_s_ : 0;
  const auto seen = [&](const Check& check) {
    return history::Period{check.from_s - lag_s, check.to_s - lag_s};
  };
  const std::size_t waiting = std::erase_if(checks, [&](const Check& check) {
    return std::max(window_ends(seen(check), series_.window_s).to_s,
                    window_ends(seen(check), shadow_ != nullptr ? shadow_->window_s : std::nullopt).to_s) >
           known_until_s;
  });
  checks.erase(checks.begin(), checks.end() - static_cast<long>(std::min(checks.size(), kMostChecks)));

  for (Check& check : checks) {
    const auto known = std::ranges::find_if(
        checks_, [&](const Check& old) { return old.from_s == check.from_s && old.to_s == check.to_s; });
    if (known != checks_.end()) std::tie(check.model, check.shadow) = std::pair(known->model, known->shadow);
    if (!check.model) check.model = said(history, series_, seen(check));
    if (!check.shadow && shadow_ != nullptr) check.shadow = said(history, *shadow_, seen(check));
  }
  standing_ = follow(checks, policy_);
  checks_ = std::move(checks);
  waiting_ = waiting;
}

std::size_t TargetTrack::matched() const {
  return std::ranges::count_if(checks_, [](const Check& check) { return check.model.has_value(); });
}

std::optional<core::Scores> TargetTrack::scores(const Guess& value, bool beside_shadow) const {
  std::vector<core::Prediction> predictions;
  for (const Check& check : checks_)
    if (check.model && (check.shadow || !beside_shadow))
      predictions.push_back({.truth = check.value, .predicted = *value(check)});
  if (predictions.empty()) return std::nullopt;
  return core::score(predictions, policy_.task, names_.classes.size());
}

std::string TargetTrack::drift_text() const {
  const double error = standing_.recent_error.value_or(0);
  if (policy_.task == Task::classification)
    return fmt::format(
        "the model of '{}' was wrong on {:.0f}% of the latest marked stretches: train it again",
        series_.target.target, 100 * error);
  return fmt::format(
      "the model of '{}' misses the latest assays by {:.3g}, where training promised {:.3g}: train it again",
      series_.target.target, error, expected_error());
}

std::string TargetTrack::scores_text() const {
  const auto headline = [&](const Guess& value, bool beside_shadow) {
    const std::optional<core::Scores> found = scores(value, beside_shadow);
    return found ? fmt::format("{:.3g}", core::headline(*found, policy_.task)) : "none";
  };
  return fmt::format("'{}' on {} assays: {} {}, last assay {}, shadow {}", series_.target.target, matched(),
                     policy_.task == Task::regression ? "RMSE" : "accuracy", headline(&Check::model, false),
                     headline(&Check::last_assay, false), headline(&Check::shadow, true));
}

json TargetTrack::report(EstimateLog& log) const {
  const auto shown = [&](std::optional<double> value) {
    return value && policy_.task == Task::classification
               ? Cell(names_.classes[static_cast<std::size_t>(*value)])
               : Cell(value);
  };
  const auto scored = [&](const Guess& value, bool beside_shadow) {
    const std::optional<core::Scores> found = scores(value, beside_shadow);
    return found ? json::parse(core::scores_json(*found, policy_.task)) : json();
  };
  const auto latest = [&](const EstimateLog::Series* series) {
    const std::optional<history::Estimate> estimate = series != nullptr ? log.latest(*series) : std::nullopt;
    return estimate ? json{{"time_s", estimate->time_s}, {"value", estimate->value}} : json();
  };
  json assays = json::array();
  for (const Check& check : checks_)
    assays.push_back({{"from_s", check.from_s},
                      {"to_s", check.to_s},
                      {"value", shown(check.value)},
                      {"model", shown(check.model)},
                      {"corrected", shown(check.corrected)},
                      {"last_assay", shown(check.last_assay)},
                      {"shadow", shown(check.shadow)}});
  return {{"target", series_.target.target},
          {"node", series_.target.predictor},
          {"task", policy_.task == Task::regression ? "regression" : "classification"},
          {"matched", matched()},
          {"waiting", waiting_},
          {"expected_error", expected_error()},
          {"recent_error", Cell(standing_.recent_error)},
          {"drift_limit", policy_.drift_limit},
          {"drifting", standing_.drifting},
          {"bias", series_.bias.load()},
          {"scores",
           {{"model", scored(&Check::model, false)},
            {"corrected", scored(&Check::corrected, false)},
            {"last_assay", scored(&Check::last_assay, false)},
            {"shadow", scored(&Check::shadow, true)},
            {"model_beside_shadow", scored(&Check::model, true)}}},
          {"latest", {{"model", latest(&series_)}, {"shadow", latest(shadow_)}}},
          {"assays", std::move(assays)}};
}

}  // namespace oreflow::tracking
