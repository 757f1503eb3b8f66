#include "tracking/history_archive.hpp"

#include <fmt/chrono.h>

#include <algorithm>
#include <oreflow/errors.hpp>

#include "learning/serving.hpp"
#include "tracking/stored_labels.hpp"

namespace oreflow::tracking {
namespace {

// Of a stretch that is marked with a class. Its neighbours tell nothing new.
constexpr std::size_t kMostSamplesEach = 200;
constexpr std::size_t kMostSamples = 5000;

// Where one run of the line keeps the columns that are wanted.
struct Layout {
  history::Names names;
  std::optional<double> window_s;  // set where they are kept only as the means that a model in service read
  std::string fault;               // why the run is of no use

  bool operator==(const Layout&) const = default;
};

std::string difference_from(const history::Run& run, const core::Candidate& candidate) {
  for (const std::size_t position : core::with_upstream(candidate.graph, candidate.learning)) {
    if (position == 0 || std::ranges::count(candidate.measuring, position) == 0) continue;
    const std::string& name = candidate.graph.nodes[position].name;
    const core::Model::NodeSettings now = core::settings_of(candidate.graph, position);
    const auto found = run.nodes.find(name);
    if (found == run.nodes.end()) return fmt::format("it was measured without the node '{}'", name);
    const history::Run::Node& then = found->second;
    const auto all = core::differences(name, {then.type, then.version, then.settings, then.inputs}, now);
    if (!all.empty())
      return fmt::format("it was measured with {} = {}, but here it is {}", all[0].key, all[0].then,
                         all[0].now);
    if (then.version != now.version) return fmt::format("{} has changed since it was measured", now.type);
  }
  return "";
}

Layout layout_of(const history::Run& run, const core::Candidate& candidate, const core::Measured& wanted,
                 Task task) {
  Layout layout{.fault = difference_from(run, candidate)};
  const auto add = [&](const std::string& node, const std::string& name) {
    const auto found = std::ranges::find_if(run.columns, [&](const history::Column& column) {
      return column.node == node && (column.name == name || column.name == node + "." + name);
    });
    if (found != run.columns.end()) layout.names.push_back(found->name);
    return found != run.columns.end();
  };
  // From their own nodes, or else all from the `window`. Gives the first that is not there.
  const auto lacking = [&](const std::string& window) {
    layout.names.clear();
    for (const auto& track : wanted.tracks)
      for (const ColumnInfo& column : track.second.columns)
        if (!add(window.empty() ? core::node_of_key(track.first) : window, column.name)) return column.name;
    return std::string();
  };
  const std::string missing = lacking("");
  if (missing.empty() || !layout.fault.empty()) return layout;
  const auto window = run.nodes.find(core::window_before(candidate.graph.nodes[candidate.learning[0]].name));
  if (task == Task::regression && window != run.nodes.end() && lacking(window->first).empty())
    layout.window_s = std::stod(window->second.settings.at("seconds"));
  else
    layout.fault = fmt::format("it has no column '{}'", missing);
  return layout;
}

void add_row(Sample sample, const Record& cells, const Verdict& verdict, std::size_t entry,
             core::Archive::Extract& extract) {
  sample.sequence = extract.measured.samples.size();
  sample.wall_clock = true;
  sample.source =
      fmt::format("{:%Y-%m-%d %H:%M:%S} UTC", fmt::gmtime(static_cast<std::time_t>(*sample.time_s)));
  extract.measured.samples.push_back(std::move(sample));
  extract.entry_of.push_back(entry);
  std::size_t next = 0;
  for (auto& named : extract.measured.tracks) {
    auto record = std::make_shared<Record>();
    for (std::size_t i = 0; i < named.second.columns.size(); ++i) record->set(i, cells[next++]);
    named.second.readings.push_back({std::move(record), verdict});
  }
}

class HistoryArchive : public core::Archive {
 public:
  HistoryArchive(std::string line, core::Environment& environment)
      : line_(std::move(line)), environment_(environment), history_(environment.state.line(line_)) {
    if (!history_.extent())
      throw SettingError({"--input"}, fmt::format("no line '{}' has a history in {}{}", line_,
                                                  environment.state.root().string(),
                                                  suggestion(line_, environment.state.line_names())));
  }

  Table labels(const core::LabelOptions& options) override {
    using Kind = TableColumn::Kind;
    const std::vector<history::Assay> assays =
        stored_assays(history_, *table_reader(environment_.registry), options.interval_s);
    const std::vector<history::Label> marks =
        options.task == Task::regression ? std::vector<history::Label>() : history_.labels();
    Table table{.lines = core::all_rows(assays.size() + marks.size())};
    if (table.lines.empty())
      throw std::runtime_error(
          fmt::format("the history of '{}' has no assays{}: add some, or give --labels", line_,
                      options.task == Task::regression ? "" : " and no marked stretches"));
    const auto column = [&](const std::string& name, Kind kind) -> TableColumn& {
      const auto found = std::ranges::find(table.columns, name, &TableColumn::name);
      if (found != table.columns.end()) return *found;
      return table.columns.emplace_back(TableColumn{name, name, kind,
                                                    std::vector<double>(table.lines.size(), NAN),
                                                    std::vector<std::string>(table.lines.size())});
    };
    std::size_t row = 0;
    const auto end_row = [&](history::Period period, double lag_s) {
      column("start", Kind::time).numbers[row] = period.from_s + lag_s;
      column("end", Kind::time).numbers[row++] = period.to_s + lag_s;
    };
    for (const history::Assay& assay : assays) {
      column(assay.name, Kind::number).numbers[row] = assay.value;
      end_row(assay.period, 0);
    }
    // People mark what they see, so a marked stretch is given the lag that will be taken off it. The marks
    // answer to whatever name the classes are asked for by.
    const bool renamed =
        !options.target.empty() &&
        (options.task || assays.empty() || !core::usual_target({options.target}, "").empty()) &&
        std::ranges::count(table.columns, options.target, &TableColumn::name) == 0;
    for (const history::Label& mark : marks) {
      column(renamed ? options.target : "state", Kind::text).texts[row] = mark.state;
      end_row(mark.period, options.lag_s.value_or(0));
    }
    return table;
  }

  Extract extract(const core::Candidate& candidate, const std::set<std::string>& outputs,
                  const std::vector<core::Stretch>& stretches, Task task) override {
    Extract extract;
    for (const std::string& address : outputs)
      extract.measured.tracks[address] = {
          candidate.graph.nodes[candidate.graph.find_port(Setting::scalar(address)).node]
              .setup.output_columns};
    for (const std::size_t position : candidate.measuring) {
      extract.measured.lookback_s += candidate.graph.nodes[position].setup.lookback_s;
      extract.measured.lookback_samples |=
          candidate.graph.nodes[position].setup.lookback_samples > 0 ? 2U : 0U;
    }
    const std::size_t each =
        std::clamp<std::size_t>(kMostSamples / (stretches.size() + 1), 1, kMostSamplesEach);
    std::map<std::string, std::size_t> faults;
    for (const core::Stretch& stretch : stretches) {
      std::vector<Layout> layouts;
      for (const history::Run& run : history_.runs({stretch.start_s, stretch.end_s}))
        layouts.push_back(layout_of(run, candidate, extract.measured, task));
      if (layouts.empty()) continue;
      if (const std::string fault = fault_of(layouts); !fault.empty())
        ++faults[fault];
      else if (task == Task::regression)
        add_mean(stretch, layouts[0], extract);
      else
        add_samples(stretch, layouts[0], each, extract);
    }
    for (const auto& [fault, count] : faults) {
      if (extract.entry_of.empty())
        throw SettingError({"--input"}, fmt::format("the history of '{}' cannot be used: {}", line_, fault));
      environment_.log(LogLevel::warning,
                       fmt::format("the history for {} labels is left out: {}", count, fault));
    }
    return extract;
  }

 private:
  static std::string fault_of(const std::vector<Layout>& layouts) {
    for (const Layout& layout : layouts)
      if (!layout.fault.empty()) return layout.fault;
    return std::ranges::count(layouts, layouts[0]) == std::ssize(layouts)
               ? ""
               : "the line's columns changed meanwhile";
  }

  void add_mean(const core::Stretch& stretch, const Layout& layout, Extract& extract) {
    const history::Summary summary =
        history_.summary(window_ends({stretch.start_s, stretch.end_s}, layout.window_s), layout.names);
    // The line's own verdict includes that of the model in service, which says nothing of the features.
    Verdict verdict;
    Record cells;
    std::uint64_t values = 0;
    for (std::size_t i = 0; i < summary.columns.size(); ++i) {
      const history::ColumnSummary& column = summary.columns[i];
      cells.set(i, column.mean);
      values += column.count;
      if (2 * column.good < column.count) verdict.lower(Quality::uncertain, "most samples were uncertain");
    }
    const bool simulated = summary.origins[static_cast<std::size_t>(Origin::simulated)];
    if (values > 0)
      add_row({{.time_s = (stretch.start_s + stretch.end_s) / 2,
                .origin = simulated ? Origin::simulated : Origin::replayed}},
              cells, verdict, stretch.row, extract);
  }

  // The first usable sample of each of `count` equal parts. The stretch is a clip.
  void add_samples(const core::Stretch& stretch, const Layout& layout, std::size_t count, Extract& extract) {
    const std::vector<Sample>& samples = extract.measured.samples;
    const std::uint64_t clip = samples.empty() ? 0 : samples.back().clip + 1;
    const auto visit = [&](const history::Entry& entry) {
      Verdict verdict;
      for (const std::optional<Quality>& quality : entry.qualities) {
        if (quality.value_or(Quality::bad) == Quality::bad) return true;
        verdict.inherit({*quality, entry.verdict.reason});
      }
      std::size_t next = 0;
      for (const auto& track : extract.measured.tracks)
        for (const ColumnInfo& column : track.second.columns)
          if (entry.cells[next++].empty() && column.kind == ColumnKind::vector) return true;
      add_row({entry.sample, 0, clip}, entry.cells, verdict, stretch.row, extract);
      return false;
    };
    const double step_s = (stretch.end_s - stretch.start_s) / static_cast<double>(count);
    for (std::size_t part = 0; part < count; ++part)
      history_.samples({stretch.start_s + step_s * static_cast<double>(part),
                        stretch.start_s + step_s * static_cast<double>(part + 1)},
                       layout.names, visit);
  }

  std::string line_;
  core::Environment& environment_;
  history::History history_;
};

}  // namespace

std::shared_ptr<core::Archive> history_archive(const std::string& line, core::Environment& environment) {
  return std::make_shared<HistoryArchive>(line, environment);
}

}  // namespace oreflow::tracking
