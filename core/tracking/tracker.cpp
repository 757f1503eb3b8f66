#include "tracking/tracker.hpp"

#include <algorithm>
#include <oreflow/errors.hpp>
#include <oreflow/json.hpp>

#include "learning/correction.hpp"
#include "tracking/stored_labels.hpp"

namespace oreflow::tracking {
namespace {

using nlohmann::json;

constexpr std::chrono::seconds kUpdateEvery{5};
constexpr const char* kShadowAlarm = "tracking/shadow";
constexpr const char* kSheetAlarm = "tracking/assays";

std::string drift_alarm(const TargetTrack& track) { return "tracking/drift-" + track.series().target.target; }

core::LabelOptions sheet_options(const Settings& settings, std::optional<double> window_s) {
  return {.table = settings.file,
          .interval_s = settings.interval_s ? settings.interval_s : window_s,
          .reading = settings.reading};
}

json described(const std::optional<core::Model>& model, const std::string& folder) {
  if (!model) return nullptr;
  return {
      {"folder", folder}, {"id", model->id}, {"graph", model->graph}, {"window_s", Cell(model->window_s)}};
}

// A sheet that is away for now must not keep a line from starting, so it is only warned of.
void check(const core::LineSpec& spec, const core::Document& document, core::Environment& environment) {
  const Settings settings = read_settings(spec);
  std::error_code absent;
  if (!settings.file.empty() && !std::filesystem::exists(settings.file, absent))
    environment.log(LogLevel::warning, spec.name + ": there is no " + settings.file + " yet");
  if (settings.shadow.empty()) return;
  try {
    if (spec.model.empty())
      throw std::runtime_error("it runs beside a model in service, and the line has none");
    const Shadow tried(core::load_model(settings.shadow), core::load_model(spec.model), document,
                       environment);
  } catch (...) {
    throw SettingError(spec.options.find("shadow")->where, "shadow: " + current_error());
  }
}

// A line that restarts keeps the model that it had, whatever has happened to the folder since.
std::optional<core::Model> model_of(const core::RunningLine& running) try {
  if (running.spec.model.empty()) return std::nullopt;
  core::Model model = core::load_model(running.spec.model);
  model.id = core::served_model_id(running.line.graph());
  return model;
} catch (const std::exception& error) {
  running.environment.log(LogLevel::error, running.spec.name + ": its model is not tracked: " + error.what());
  return std::nullopt;
}

std::unique_ptr<core::Attendant> make(const core::RunningLine& running) {
  Settings settings = read_settings(running.spec);
  if (!running.spec.kept || (running.spec.model.empty() && running.spec.options.find("assays") == nullptr))
    return nullptr;
  return std::make_unique<Tracker>(running, std::move(settings), model_of(running));
}

const core::AttendantKind kTracker({.asks = {"model"},
                                    .plant_keys = {"assays", "shadow"},
                                    .check = check,
                                    .make = make,
                                    .model_folder = [](const core::LineSpec& spec) {
                                      return read_settings(spec).shadow;
                                    }});

}  // namespace

Tracker::Tracker(const core::RunningLine& running, Settings settings, std::optional<core::Model> model)
    : line_(running.spec.name),
      environment_(running.environment),
      settings_(std::move(settings)),
      model_folder_(running.spec.model),
      model_(std::move(model)),
      lag_s_(settings_.lag_s.value_or(model_ ? model_->lag_s : 0)),
      live_(running.line.graph().nodes[0].setup.has_trait(kLive)),
      folder_(running.folder),
      history_(running.folder),
      reader_(table_reader(environment_.registry)) {
  if (!settings_.file.empty())
    sheet_.emplace(sheet_options(settings_, model_ ? model_->window_s : std::nullopt));
  if (model_) {
    start_log(running);
    for (EstimateLog::Series& series : log_->in_service()) {
      const std::string& target = series.target.target;
      const bool renamed = tracks_.empty() && !settings_.column.empty();
      tracks_.emplace_back(series, log_->shadow_of(target),
                           reader_->column_name(renamed ? settings_.column : target), settings_, lag_s_);
    }
  }
  // Before the first sample, so that a restart does not let go of the bias.
  try_update();
  started_ = true;
  thread_ = std::jthread([this](const std::stop_token& stop) { keep_up(stop); });
}

// A shadow that has gone bad since the check must not keep the line from starting again.
void Tracker::start_log(const core::RunningLine& running) {
  try {
    if (!settings_.shadow.empty())
      log_.emplace(running.line, *model_, &shadow_.emplace(core::load_model(settings_.shadow)),
                   running.document, environment_);
  } catch (...) {
    shadow_.reset();
    environment_.alarms.raise(line_, kShadowAlarm, "the shadow model does not run: " + current_error());
  }
  if (!log_) log_.emplace(running.line, *model_, nullptr, running.document, environment_);
}

Tracker::~Tracker() {
  thread_ = {};
  try_update();
  environment_.alarms.end(line_, kSheetAlarm);
  for (const TargetTrack& track : tracks_) environment_.alarms.end(line_, drift_alarm(track));
}

void Tracker::keep_up(const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  while (!never_.wait_for(lock, stop, kUpdateEvery, [&] { return stop.stop_requested(); })) try_update();
}

void Tracker::take_in_sheet() {
  const std::string error_before = sheet_->error();
  sheet_->copy_to(history_, *reader_);
  if (sheet_->error() == error_before) return;
  if (sheet_->error().empty())
    environment_.alarms.clear(line_, kSheetAlarm);
  else
    environment_.alarms.raise(line_, kSheetAlarm, "no new assays are read: " + sheet_->error());
}

void Tracker::update_track(TargetTrack& track, const std::vector<history::Assay>& assays,
                           double known_until_s) {
  const std::size_t matched_before = track.matched();
  const std::optional<double> error_before = track.standing().recent_error;
  track.update(history_, assays, known_until_s);
  // A recording keeps the bias that it started with, or its output would depend on timing.
  if (live_ || !started_) track.series().set_bias(track.standing().bias);
  if (track.matched() == matched_before && track.standing().recent_error == error_before) return;
  environment_.log(LogLevel::info, line_ + ": " + track.scores_text());
  if (track.standing().drifting)
    environment_.alarms.raise(line_, drift_alarm(track), track.drift_text());
  else
    environment_.alarms.clear(line_, drift_alarm(track));
}

void Tracker::update() {
  const std::optional<double> seen_s = log_ ? log_->save(history_) : std::nullopt;
  keep_lag(folder_, lag_s_);
  if (sheet_) take_in_sheet();
  if (tracks_.empty()) return;
  const double known_until_s = seen_s ? *seen_s : history_.extent().value_or(history::Period{0, 0}).to_s;
  constexpr double kLookBackS = 200 * 86'400;
  const std::vector<history::Assay> assays =
      stored_assays(history_, *reader_, sheet_options(settings_, model_->window_s).interval_s,
                    {.from_s = known_until_s - kLookBackS});
  for (TargetTrack& track : tracks_) update_track(track, assays, known_until_s);
}

void Tracker::try_update() {
  try {
    update();
    failure_.clear();
  } catch (...) {
    if (std::exchange(failure_, current_error()).empty())
      environment_.log(LogLevel::error, line_ + ": assays are not tracked: " + failure_);
  }
}

json Tracker::answer(const json& /*request*/) {
  const std::scoped_lock lock(mutex_);
  update();
  json targets = json::array();
  for (const TargetTrack& track : tracks_) targets.push_back(track.report(*log_));
  json sheet;
  if (sheet_)
    sheet = {{"path", sheet_->path()},
             {"assays", sheet_->assays()},
             {"error", sheet_->error().empty() ? json() : json(sheet_->error())}};
  return {{"model", described(model_, model_folder_)},
          {"shadow", described(shadow_, settings_.shadow)},
          {"lag_s", lag_s_},
          {"sheet", std::move(sheet)},
          {"targets", std::move(targets)}};
}

}  // namespace oreflow::tracking
