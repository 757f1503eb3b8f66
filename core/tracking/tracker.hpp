#pragma once

#include <condition_variable>

#include "service/attendant.hpp"
#include "tracking/assay_sheet.hpp"
#include "tracking/estimate_log.hpp"
#include "tracking/target_track.hpp"

namespace oreflow::tracking {

// Follows a line's model against its assays and marked stretches. It serves every kept line that has a model
// or a laboratory sheet. The ask `model` first takes in whatever is new, and then gives:
//
// {model, shadow: {folder, id, graph, window_s}, or null
//  lag_s,
//  sheet: {path, assays, error}, or null
//  targets: [{target, node, task: regression|classification,     the main one first
//             matched, waiting,          assays that the model has an estimate for; those whose time has not
//             come expected_error, recent_error, drift_limit, drifting,    in the target's unit, or shares of
//             wrong classes bias,                      what is now added to the estimates scores: {model,
//             corrected, last_assay,   on the matched assays
//                      shadow, model_beside_shadow},   on those that both have an estimate for
//             latest: {model, shadow: {time_s, value}},
//             assays: [{from_s, to_s, value, model, corrected, last_assay, shadow}]}]}     the last 200,
//             oldest first
//
// Scores are as `eval --json` has them. Values are numbers or class names, and whatever is not known is null.
// `model` is always what the model itself said, without the bias.
class Tracker : public core::Attendant {
 public:
  Tracker(const core::RunningLine& running, Settings settings, std::optional<core::Model> model);
  ~Tracker() override;

  nlohmann::json answer(const nlohmann::json& request) override;

 private:
  void keep_up(const std::stop_token& stop);
  // Both with `mutex_` locked. The second tells of a failure once, and does not throw.
  void update();
  void try_update();
  void take_in_sheet();
  void update_track(TargetTrack& track, const std::vector<history::Assay>& assays, double known_until_s);
  void start_log(const core::RunningLine& running);

  const std::string line_;
  core::Environment& environment_;
  const Settings settings_;
  const std::string model_folder_;
  const std::optional<core::Model> model_;
  std::optional<core::Model> shadow_;
  const double lag_s_;
  const bool live_;
  const std::filesystem::path folder_;

  std::mutex mutex_;
  std::condition_variable_any never_;
  history::History history_;
  std::unique_ptr<TableReader> reader_;
  std::optional<AssaySheet> sheet_;
  std::optional<EstimateLog> log_;
  std::vector<TargetTrack> tracks_;
  bool started_ = false;
  std::string failure_;
  std::jthread thread_;
};

}  // namespace oreflow::tracking
