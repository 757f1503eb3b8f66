#include "history/export.hpp"

#include <algorithm>
#include <boost/algorithm/string/predicate.hpp>
#include <cmath>
#include <oreflow/errors.hpp>

#include "graph/node_host.hpp"
#include "history/local_time.hpp"

namespace oreflow::history {
namespace {

// The node sink.table outside any graph, so that an export is spelt as a line's own table is. Unless it is
// finished, its end leaves no trace.
class Table {
 public:
  Table(const ExportRequest& request, Columns columns, core::Registry& registry)
      : environment_{.registry = registry, .log = [](LogLevel /*level*/, const std::string& /*text*/) {}},
        type_(registry.node_type("sink.table")),
        setup_{.input_columns = std::move(columns)} {
    if (type_ == nullptr) throw std::runtime_error("the plugin 'sinks' is not installed");
    // A date cell has no zone, so the hour that comes twice would look like a repetition.
    if (boost::iends_with(request.path, ".xlsx")) {
      local_.emplace(request.time_zone, registry);
      setup_.input_columns.push_back({"time_utc_offset_h"});
    }
    node_ = type_->create();
    try {
      for (ParamBase* param : node_->declared_params()) {
        if (param->info().name == "path") param->assign(Setting::scalar(request.path));
        if (param->info().name == "format") param->assign(Setting::scalar(request.format));
        if (param->info().name == "time_zone") param->assign(Setting::scalar(request.time_zone));
      }
      node_->attach(host_, setup_);
    } catch (const SettingError& error) {
      throw std::invalid_argument(error.what());
    }
    node_->start();
  }

  void write(const Sample& sample, Verdict verdict, Record& record) {
    if (local_)
      record.set(setup_.input_columns.size() - 1, local_->offset_s(sample.time_s.value_or(0)) / 3600);
    const void* const argument = &record;
    Context context{.sample = sample, .verdict = verdict, .arguments = &argument};
    type_->call(*node_, context);
  }
  void finish() { node_->finish(true); }

 private:
  core::Environment environment_;
  core::NodeHost host_{environment_, "export", "table"};
  const NodeType* type_;
  Setup setup_;
  std::optional<LocalTime> local_;
  std::unique_ptr<Node> node_;
};

Period period_of_intervals(History& history, const ExportRequest& request, core::Registry& registry) {
  Period period = request.period;
  const std::optional<Period> all = history.extent();
  if (!request.round_intervals || !all || !(request.interval_s > 0.0)) return period;
  // From a Monday, for whole weeks.
  constexpr double kMondayS = -3 * 86400;
  const double start_s = std::max(period.from_s, all->from_s);
  const double clock_s = start_s + LocalTime(request.time_zone, registry).offset_s(start_s);
  period.from_s = std::min(period.to_s, start_s - std::fmod(clock_s - kMondayS, *request.interval_s));
  return period;
}

}  // namespace

Columns choose_columns(History& history, const Names& names) {
  const std::vector<Column> known = history.columns();
  Columns chosen;
  for (const Column& column : known)
    if (names.empty() && !column.only_learned_from) chosen.push_back(column);
  for (const std::string& name : names) {
    const auto found = std::ranges::find(known, name, &Column::name);
    if (found == known.end())
      throw std::invalid_argument("the history has no column '" + name + "'" +
                                  suggestion(name, names_of({known.begin(), known.end()})));
    chosen.push_back(*found);
  }
  return chosen;
}

std::uint64_t export_table(History& history, const ExportRequest& request, core::Registry& registry) {
  if (request.period.from_s > request.period.to_s)
    throw std::invalid_argument("the period ends before it starts");
  const Names leading{"frame", "time", "source", "quality", "reason"};
  Names wanted = request.columns;
  std::erase_if(wanted, [&](const std::string& name) { return std::ranges::count(leading, name) > 0; });
  Columns columns = wanted.empty() && !request.columns.empty() ? Columns() : choose_columns(history, wanted);
  const Names names = names_of(columns);
  // The last column gives way to a line's own of the same name, and so do the first ones.
  columns.push_back({request.interval_s ? "samples" : "origin"});
  while (std::ranges::count(names, columns.back().name) > 0) columns.back().name += '_';
  for (ColumnInfo& column : columns)
    if (std::ranges::count(leading, column.name) > 0) column.name += '_';

  Table table(request, std::move(columns), registry);
  std::uint64_t rows = 0;
  Record record;
  if (request.interval_s) {
    const Period period = period_of_intervals(history, request, registry);
    history.summaries(period, *request.interval_s, names, [&](const Summary& summary) {
      for (std::size_t i = 0; i < names.size(); ++i) record.set(i, summary.columns[i].mean);
      record.set(names.size(), summary.sample_count());
      table.write({{.time_s = summary.period.from_s, .wall_clock = true}, rows++}, summary.verdict, record);
      return !request.stop.stop_requested();
    });
  } else {
    history.samples(request.period, names, [&](const Entry& entry) {
      record = entry.cells;
      record.set(names.size(), std::string(name_of(entry.sample.origin)));
      table.write(entry.sample, entry.verdict, record);
      ++rows;
      return !request.stop.stop_requested();
    });
  }
  if (request.stop.stop_requested()) throw std::runtime_error("the export was stopped");
  table.finish();
  return rows;
}

}  // namespace oreflow::history
