#include "learning/study.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <oreflow/average.hpp>

#include "learning/features.hpp"
#include "learning/label_sheet.hpp"

namespace oreflow::core {
namespace {

std::unique_ptr<TableReader> table_reader(const Plan& plan) {
  auto reader = plan.candidates[0].graph.nodes[0].host->service<TableReader>("table");
  if (!reader) throw std::runtime_error("the plugin that reads tables is not installed");
  return reader;
}

// A sheet and stamps that are read in different zones still match, hours apart.
void warn_of_zones(const Plan& plan, const std::string& sheet_zone, const Log& log) {
  const std::string& source = plan.candidates[0].graph.nodes[0].name;
  const Setting* given = plan.candidates[0].document.nodes.find(source)->find("time_zone");
  const std::string input_zone = given != nullptr ? given->text : "";
  if (input_zone.empty() == sheet_zone.empty()) return;
  log(LogLevel::warning,
      input_zone.empty()
          ? fmt::format(
                "local times of the input are read in this machine's zone: if they are in the labels', "
                "add --set {}.time_zone={}",
                source, sheet_zone)
          : "local times of the labels are read in this machine's zone: if they are in the input's, add "
            "--time-zone " +
                input_zone);
}

// The samples of each entry that has a value, in the order of their first.
std::vector<Rows> intervals_of(const Matches& matches) {
  std::vector<Rows> intervals;
  std::map<std::size_t, std::size_t> positions;
  for (std::size_t sample = 0; sample < matches.entry_of.size(); ++sample) {
    const std::size_t entry = matches.entry_of[sample];
    if (entry == Matches::kNone || matches.values[entry].empty()) continue;
    if (positions.emplace(entry, intervals.size()).second) intervals.emplace_back();
    intervals[positions[entry]].push_back(sample);
  }
  return intervals;
}

// One row an interval, stamped as its middle sample.
Measured averaged(const Measured& measured, const std::vector<Rows>& intervals) {
  Measured result{.lookback_samples = measured.lookback_samples > 0 ? 2U : 0U,
                  .lookback_s = measured.lookback_s};
  for (const Rows& rows : intervals) result.samples.push_back(measured.samples[rows[rows.size() / 2]]);
  for (const auto& [address, track] : measured.tracks) {
    Track& means = result.tracks[address] = {track.columns};
    for (const Rows& rows : intervals) {
      Average average(track.columns);
      bool any = false;
      for (const std::size_t row : rows) {
        const Reading& reading = track.readings[row];
        if (!reading.record && reading.verdict.quality != Quality::bad) continue;
        average.add(reading.record ? *reading.record : Record(), reading.verdict);
        any = true;
      }
      means.readings.push_back(
          any ? Reading{std::make_shared<const Record>(average.mean()), average.verdict()} : Reading());
    }
  }
  return result;
}

// Moves each label of a table's own column to the rows that were seen `lag_s` before it.
void shift_by_lag(const std::vector<Sample>& samples, double lag_s, Matches& matches) {
  const auto time = [](const Sample& sample) { return sample.time_s.value_or(NAN); };
  if (!samples[0].time_s || !std::ranges::is_sorted(samples, {}, time))
    throw std::runtime_error("--lag needs rows with times, in order");
  const std::vector<std::size_t> entries = matches.entry_of;
  for (std::size_t i = 0; i < samples.size(); ++i) {
    const double sampled_s = time(samples[i]) + lag_s;
    const auto after = std::ranges::upper_bound(samples, sampled_s, {}, time);
    matches.entry_of[i] = after == samples.begin() || sampled_s > time(samples.back())
                              ? Matches::kNone
                              : entries[after - samples.begin() - 1];
  }
}

}  // namespace

Study::Study(std::vector<Plan> all_plans, const StudyOptions& given, Environment& shared,
             Measurer::Drive drive)
    : Study(std::move(all_plans), given, shared,
            std::make_shared<Measurer>(shared, given.threads, std::move(drive), given.spread), shared.log) {}

Study::Study(std::vector<Plan> all_plans, StudyOptions given, Environment& shared,
             std::shared_ptr<Measurer> measuring, Log messages)
    : options(std::move(given)),
      environment(shared),
      log(std::move(messages)),
      measurer(std::move(measuring)),
      plans(std::move(all_plans)) {
  if (options.labels.target.empty() && !plans[0].others.empty()) options.labels.target = plans[0].target;
  const Task task = options.archive ? match_archive() : match_input();
  label_rows(task);
  for (Plan& plan : plans) {
    pipelines.emplace_back();
    for (const Candidate& candidate : plan.candidates)
      if (candidate.task() == task) pipelines.back().push_back(pipeline_for(candidate, plan));
    study_others(plan);
  }
}

void Study::study_others(Plan& plan) {
  others.emplace_back();
  for (Plan& other : plan.others) {
    StudyOptions own = options;
    own.labels.target = other.target;
    own.labels.task.reset();
    other.assays.push_back(labels.target);
    std::vector<Plan> alone;
    alone.push_back(std::move(other));
    // What there is to say of the data has been said.
    const Log silent = [](LogLevel /*level*/, const std::string& /*text*/) {};
    try {
      others.back().emplace_back(std::move(alone), own, environment, measurer, silent);
    } catch (const std::runtime_error& error) {
      if (options.needs_every_target) throw;
      log(LogLevel::warning, fmt::format("'{}' is not scored: {}", own.labels.target, error.what()));
    }
  }
  plan.others.clear();
}

Task Study::match_archive() {
  const std::unique_ptr<TableReader> reader = table_reader(plans[0]);
  LabelOptions wanted = options.labels;
  if (wanted.table.empty()) wanted.table = options.input;
  // A graph that can only classify, or only estimate, picks between marked stretches and assays.
  const auto tasks_differ = [](const Candidate& a, const Candidate& b) { return a.task() != b.task(); };
  if (std::ranges::adjacent_find(plans[0].candidates, tasks_differ) == plans[0].candidates.end())
    wanted.task = plans[0].candidates[0].task();
  const LabelSheet sheet = options.labels.table.empty() ? LabelSheet(options.archive->labels(wanted), *reader,
                                                                     wanted, plans[0].target, log)
                                                        : LabelSheet(*reader, wanted, plans[0].target, log);
  matches_ = sheet.entries();
  const Task task = choose_task(matches_);
  std::vector<Stretch> stretches = sheet.clock_stretches(task);
  for (Stretch& stretch : stretches) {
    stretch.start_s -= wanted.lag_s.value_or(0);
    stretch.end_s -= wanted.lag_s.value_or(0);
  }
  measurer = std::make_shared<Measurer>(
      environment, [this, stretches, task](const Candidate& candidate, const std::set<std::string>& outputs) {
        Archive::Extract extract = options.archive->extract(candidate, outputs, stretches, task);
        matches_.entry_of = std::move(extract.entry_of);
        return std::move(extract.measured);
      });
  measurer->measure(plans[0].candidates[0]);
  const std::set<std::size_t> used(matches_.entry_of.begin(), matches_.entry_of.end());
  std::vector<double> lengths_s;
  for (const Stretch& stretch : stretches)
    if (used.contains(stretch.row)) lengths_s.push_back(stretch.end_s - stretch.start_s);
  if (used.empty())
    throw std::runtime_error(fmt::format("{} has no samples from the times of the {} labels of '{}'",
                                         options.input, stretches.size(), matches_.target));
  log(LogLevel::info,
      fmt::format("{} has samples for {} of the {} labels", options.input, used.size(), stretches.size()));
  if (task == Task::regression) matches_.window_s = median(lengths_s);
  return task;
}

Task Study::match_input() {
  const Plan& first = plans[0];
  std::optional<LabelSheet> sheet;
  if (!options.labels.table.empty()) sheet.emplace(*table_reader(first), options.labels, first.target, log);
  const std::string own_column = sheet ? "" : source_target();

  const std::shared_ptr<const Measured> measured = measurer->measure(first.candidates[0]);
  if (sheet) {
    matches_ = sheet->entries();
    if (measured->samples[0].wall_clock) warn_of_zones(first, options.labels.reading.time_zone, log);
  } else if (own_column.empty()) {
    matches_ = match_folders(measured->samples, options.labels.target, options.input, options.known_classes);
  } else {
    const Track& track =
        measured->tracks.at(first.candidates[0].address(*first.candidates[0].source_record()));
    std::vector<std::string> assays =
        first.candidates[0].reads_table() ? std::vector<std::string>() : names_of(track.columns);
    for (const Plan& plan : plans) assays.insert(assays.end(), plan.assays.begin(), plan.assays.end());
    matches_ = match_record(track, own_column, {assays.begin(), assays.end()});
  }
  const Task task = choose_task(matches_);
  if (sheet) matches_ = sheet->match(measured->samples, task);
  if (!sheet && first.candidates[0].reads_table() && task == Task::regression)
    merge_repeated_assays(measured->samples, matches_);
  if (const double lag_s = options.labels.lag_s.value_or(0); !sheet && lag_s != 0)
    shift_by_lag(measured->samples, lag_s, matches_);
  return task;
}

std::string Study::source_target() const {
  const Plan& plan = plans[0];
  const Candidate& candidate = plan.candidates[0];
  if (!candidate.source_record()) return "";
  const std::vector<std::string> columns = names_of(candidate.graph.nodes[0].setup.output_columns);
  const std::string& given = options.labels.target;
  const std::string name =
      given.empty() ? usual_target(columns, plan.target) : table_reader(plan)->column_name(given);
  // A table's own `quality`, say, is renamed, as every row has a column of that name.
  for (const std::string& spelling : {name, "table_" + name})
    if (std::ranges::count(columns, spelling) > 0) return spelling;
  if (given.empty() && !candidate.reads_table()) return "";
  const std::string& wanted = given.empty() ? plan.target : given;
  throw SettingError(
      {"--target"}, wanted.empty()
                        ? "say which column to learn" + suggestion("", {columns.rbegin(), columns.rend()})
                        : fmt::format("the input has no column '{}'{}", wanted, suggestion(wanted, columns)));
}

Task Study::choose_task(const Matches& entries) const {
  const auto all_can = [&](Task task) {
    return std::ranges::all_of(plans, [&](const Plan& plan) {
      return std::ranges::count(plan.candidates, task, &Candidate::task) > 0;
    });
  };
  const bool estimator = std::ranges::any_of(
      plans, [](const Plan& plan) { return plan.candidates[0].task() == Task::regression; });
  const Task wanted =
      options.labels.task.value_or(likely_task(entries, estimator ? Task::regression : Task::classification));
  const Task other = wanted == Task::classification ? Task::regression : Task::classification;
  if (all_can(wanted) && all_can(other) && !options.labels.task && wanted == Task::classification &&
      std::ranges::none_of(entries.values, [](const Cell& cell) { return cell.text() != nullptr; }))
    log(LogLevel::info,
        fmt::format("the few whole numbers in '{}' are taken as classes; --task regress estimates them",
                    entries.target));
  if (all_can(wanted)) return wanted;
  if (all_can(other) && !options.labels.task) return other;
  throw SettingError({"--task"},
                     fmt::format("not every graph can {}",
                                 wanted == Task::classification ? "classify" : "estimate a number"));
}

void Study::label_rows(Task task) {
  window_s = matches_.window_s;
  Matches by_row = matches_;
  if (window_s) {
    by_row.entry_of.clear();
    outside_intervals = matches_.entry_of.size();
    for (const Rows& interval : intervals_of(matches_)) {
      by_row.entry_of.push_back(matches_.entry_of[interval[0]]);
      outside_intervals -= interval.size();
    }
    log(LogLevel::info, fmt::format("features are averaged over {} assay intervals of about {} s",
                                    by_row.entry_of.size(), *window_s));
  }
  labels = make_labels(by_row, task);
}

Pipeline Study::pipeline_for(const Candidate& candidate, const Plan& plan) {
  std::shared_ptr<const Measured> measured = measurer->measure(candidate);
  if (measured->samples.size() != matches_.entry_of.size())
    throw std::runtime_error(
        fmt::format("'{}' reads other samples than '{}': give them one --input", plan.name, plans[0].name));

  std::set<std::string> withheld(plan.assays.begin(), plan.assays.end());
  withheld.insert("window_samples");
  if (const auto own = candidate.source_record();
      own && candidate.reads_table() && measured->tracks.contains(candidate.address(*own))) {
    withheld.insert(labels.target);
    for (const std::string& name : row_counters(measured->tracks.at(candidate.address(*own))))
      if (withheld.insert(name).second)
        log(LogLevel::info, fmt::format("column '{}' only counts the rows, and is no feature", name));
  }
  if (window_s) {
    std::shared_ptr<const Measured>& means = averaged_[measured.get()];
    if (!means) means = std::make_shared<const Measured>(averaged(*measured, intervals_of(matches_)));
    measured = means;
  }
  return {candidate, std::move(measured), labels, std::move(withheld)};
}

}  // namespace oreflow::core
