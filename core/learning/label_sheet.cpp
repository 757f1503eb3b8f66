#include "learning/label_sheet.hpp"

#include <fmt/chrono.h>
#include <fmt/format.h>

#include <algorithm>

#include "learning/label_names.hpp"

namespace oreflow::core {
namespace {

using Kind = TableColumn::Kind;

constexpr std::size_t kIdleLinesNamed = 5;
const std::set<std::string> kNameColumns{"source", "file",    "filename", "file_name", "path",
                                         "image",  "picture", "video",    "clip",      "folder"};
const std::set<std::string> kTimeColumns{"time", "time_s", "start", "start_s", "from", "end", "end_s", "to"};

std::string time_text(double time_s, bool wall_clock) {
  return wall_clock ? fmt::format("{:%Y-%m-%d %H:%M:%S} UTC", fmt::gmtime(static_cast<std::time_t>(time_s)))
                    : fmt::format("{} s", time_s);
}

bool is_time(const TableColumn& column) {
  return column.kind == Kind::time || (column.kind == Kind::number && kTimeColumns.contains(column.name));
}

bool same_clock(const TableColumn& times, const Sample& sample) {
  return sample.time_s && sample.wall_clock == (times.kind == Kind::time);
}

struct TimeColumns {
  SheetTimes times;
  const TableColumn* first = nullptr;
};

TimeColumns time_columns(const Table& table) {
  TimeColumns found;
  for (const TableColumn& column : table.columns) {
    if (!is_time(column)) continue;
    if (found.first == nullptr) found.first = &column;
    const auto says = [&](const char* word) {
      return ("_" + column.name + "_").find(fmt::format("_{}_", word)) != std::string::npos;
    };
    if (says("start") || says("from") || says("begin")) found.times.start = &column.numbers;
    if (says("end") || says("to") || says("until")) found.times.end = &column.numbers;
  }
  if (found.times.start == nullptr || found.times.end == nullptr)
    found.times = {found.first != nullptr ? &found.first->numbers : nullptr};
  return found;
}

std::string why_no_match(const std::vector<Sample>& samples, const TimeColumns& found) {
  const Sample& first = samples.front();
  if (found.first == nullptr)
    return fmt::format(
        "no column names a file, clip or folder of the input (such as '{}'), and none holds times",
        first.source);
  if (!first.time_s)
    return "it has times, but the frames have none: put a date and time in their names, or give the source "
           "an fps";
  const bool wall_clock = found.first->kind == Kind::time;
  std::vector<double> times_s = found.first->numbers;
  std::erase_if(times_s, [](double time_s) { return std::isnan(time_s); });
  if (times_s.empty()) return fmt::format("its column {} is empty", found.first->name);
  const auto [earliest_s, latest_s] = std::ranges::minmax(times_s);
  return fmt::format(
      "its times run from {} to {}, and the input's from {} to {}{}", time_text(earliest_s, wall_clock),
      time_text(latest_s, wall_clock), time_text(*first.time_s, first.wall_clock),
      time_text(samples.back().time_s.value_or(*first.time_s), first.wall_clock),
      wall_clock && !first.wall_clock ? ": put the date and time of its first frame in each file's name"
                                      : "");
}

// One sample a group. Frames count through the whole input, as `run` prints them, where every row's then
// falls in the clip that it names; otherwise from the start of that clip.
std::vector<RowGroup> groups_by_frame(const std::vector<RowGroup>& clips, const std::vector<double>& frames) {
  const bool throughout = std::ranges::all_of(clips, [&](const RowGroup& clip) {
    return std::ranges::all_of(clip.rows, [&](std::size_t row) {
      return std::ranges::binary_search(clip.samples, frames[row], {},
                                        [](std::size_t sample) { return static_cast<double>(sample); });
    });
  });
  std::map<std::size_t, std::vector<std::size_t>> rows_by_sample;
  for (const RowGroup& clip : clips)
    for (const std::size_t row : clip.rows)
      if (frames[row] >= 0 && (throughout || frames[row] < static_cast<double>(clip.samples.size()))) {
        const auto frame = static_cast<std::size_t>(frames[row]);
        rows_by_sample[throughout ? frame : clip.samples[frame]].push_back(row);
      }
  std::vector<RowGroup> groups;
  groups.reserve(rows_by_sample.size());
  for (auto& [sample, rows] : rows_by_sample) groups.push_back({{sample}, std::move(rows)});
  return groups;
}

// A row for each stream, shift or replicate would have the first stand for all. A stray repeat is let pass.
void refuse_shared_times(const std::vector<RowGroup>& groups, const SheetTimes& times, const Table& table,
                         const Matches& matches) {
  const std::vector<double>& times_s = times.start != nullptr ? *times.start : *times.at;
  std::size_t rows = 0;
  std::vector<std::pair<std::size_t, std::size_t>> clashes;
  for (const RowGroup& group : groups) {
    std::unordered_map<double, std::size_t> first_at;
    for (const std::size_t row : group.rows) {
      if (std::isnan(times_s[row]) || matches.values[row].empty()) continue;
      ++rows;
      const std::size_t first = first_at.emplace(times_s[row], row).first->second;
      if (matches.values[first] != matches.values[row]) clashes.emplace_back(row, first);
    }
  }
  if (3 * clashes.size() > rows)
    throw std::runtime_error(fmt::format(
        "{}:{}: line {} gives the same time another {}, as do many: keep one row for each time, with its "
        "time of day",
        matches.origin, table.lines[clashes[0].first], table.lines[clashes[0].second], matches.target));
}

TableReader::Options keeping_texts(TableReader::Options reading) {
  reading.keep_texts = true;
  return reading;
}

}  // namespace

LabelSheet::LabelSheet(TableReader& reader, const LabelOptions& options, const std::string& preferred_target,
                       Log log)
    : LabelSheet(reader.read(options.table, keeping_texts(options.reading)), reader, options,
                 preferred_target, std::move(log)) {}

LabelSheet::LabelSheet(Table table, TableReader& reader, LabelOptions options,
                       const std::string& preferred_target, Log log)
    : options_(std::move(options)), log_(std::move(log)), table_(std::move(table)) {
  for (const std::string& note : table_.notes) log_(LogLevel::warning, options_.table + ": " + note);
  if (table_.lines.empty()) throw std::runtime_error(options_.table + " has no rows");
  std::vector<std::string> names;
  std::vector<std::string> values;
  for (const TableColumn& candidate : table_.columns) {
    names.push_back(candidate.name);
    if (!is_time(candidate) && !kNameColumns.contains(candidate.name) && candidate.name != "frame")
      values.push_back(candidate.name);
  }
  if (!options_.target.empty())
    target_ = column(reader.column_name(options_.target));
  else
    target_ = column(values.size() == 1 ? values[0] : usual_target(names, preferred_target));
  if (target_ == nullptr && options_.target.empty())
    throw SettingError({options_.table}, "say with --target which column to learn" + suggestion("", values));
  if (target_ == nullptr || target_->kind == Kind::vector)
    throw SettingError({"--target"}, fmt::format("{} has no column '{}'{}", options_.table, options_.target,
                                                 suggestion(options_.target, names)));
}

const TableColumn* LabelSheet::column(const std::string& name) const {
  const auto found = std::ranges::find(table_.columns, name, &TableColumn::name);
  return found != table_.columns.end() ? &*found : nullptr;
}

Matches LabelSheet::entries() const {
  Matches matches{.origin = options_.table, .target = target_->name};
  for (std::size_t row = 0; row < table_.lines.size(); ++row) {
    if (target_->kind != Kind::text)
      matches.values.emplace_back(target_->numbers[row]);
    else
      matches.values.push_back(target_->texts[row].empty() ? Cell() : Cell(target_->texts[row]));
  }
  for (const TableColumn& other : table_.columns)
    if (other.kind == Kind::number) matches.assays[other.name] = other.numbers;
  return matches;
}

std::vector<Stretch> LabelSheet::clock_stretches(Task task) const {
  const TimeColumns timed = time_columns(table_);
  if (timed.first == nullptr || timed.first->kind != Kind::time)
    throw std::runtime_error(options_.table + " needs a date and time in each row, or a start and an end");
  const Matches matches = entries();
  std::vector<Stretch> stretches =
      stretches_of(all_rows(table_.lines.size()), timed.times, options_, task, matches);
  std::erase_if(stretches, [&](const Stretch& stretch) { return matches.values[stretch.row].empty(); });
  return stretches;
}

std::vector<RowGroup> LabelSheet::groups_by_name(const std::vector<Sample>& samples) const {
  // Of two columns that name things (a folder and a clip, say), the finer tells more.
  std::vector<RowGroup> finest;
  std::exception_ptr ambiguity;
  std::optional<Places> places;
  for (const TableColumn& names : table_.columns) {
    if (&names == target_ || (names.kind != Kind::text && !kNameColumns.contains(names.name))) continue;
    if (!places) places.emplace(samples);
    try {
      std::vector<RowGroup> groups = places->group_by_name(table_, names, options_.table);
      if (groups.size() > finest.size()) finest = std::move(groups);
    } catch (const std::runtime_error&) {
      if (!ambiguity) ambiguity = std::current_exception();
    }
  }
  // It is harmless where another column gives each row a place of its own.
  if (ambiguity && finest.size() < table_.lines.size()) std::rethrow_exception(ambiguity);
  return finest;
}

void LabelSheet::match_whole(const RowGroup& group, Matches& matches) const {
  std::size_t chosen = group.rows[0];
  for (const std::size_t row : group.rows) {
    if (matches.values[chosen].empty()) chosen = row;
    if (!matches.values[row].empty() && matches.values[row] != matches.values[chosen])
      throw std::runtime_error(fmt::format("{}:{}: line {} gives the same frames another {}", options_.table,
                                           table_.lines[row], table_.lines[chosen], target_->name));
  }
  for (const std::size_t sample : group.samples) matches.entry_of[sample] = chosen;
}

Matches LabelSheet::match(const std::vector<Sample>& samples, Task task) const {
  Matches matches = entries();
  matches.entry_of.assign(samples.size(), Matches::kNone);
  std::vector<RowGroup> groups = groups_by_name(samples);
  const TimeColumns timed = time_columns(table_);
  const TableColumn* frames = column("frame");
  const bool named = !groups.empty();
  const bool on_clock = timed.first != nullptr && same_clock(*timed.first, samples[0]);
  // A start and an end in seconds mark a part of a recording, even of one that is named once.
  const bool names_suffice =
      named && !(on_clock && timed.times.start != nullptr && !samples[0].wall_clock) &&
      std::ranges::all_of(groups, [](const RowGroup& group) { return group.rows.size() == 1; });
  // In a sheet that sink.table has converted, `frame` only counts the rows.
  const bool clock_decides = !named && on_clock && samples[0].wall_clock;
  if (!named) groups.push_back({all_rows(samples.size()), all_rows(table_.lines.size())});

  if (!names_suffice && !clock_decides && frames != nullptr && frames->kind == Kind::number) {
    for (const RowGroup& group : groups_by_frame(groups, frames->numbers)) match_whole(group, matches);
  } else if (!names_suffice && timed.first != nullptr && (!named || on_clock)) {
    refuse_shared_times(groups, timed.times, table_, matches);
    for (const RowGroup& group : groups) match_by_time(samples, group, timed.times, options_, task, matches);
  } else if (named) {
    for (const RowGroup& group : groups) match_whole(group, matches);
  }

  std::vector<bool> is_used(table_.lines.size());
  for (const std::size_t row : matches.entry_of)
    if (row != Matches::kNone) is_used[row] = true;
  const auto used = std::count(is_used.begin(), is_used.end(), true);
  if (used == 0)
    throw std::runtime_error(
        fmt::format("the labels in {} match no frames: {}", options_.table, why_no_match(samples, timed)));
  log_(
      LogLevel::info,
      fmt::format("{} of the {} rows of {} label {} of {} samples", used, table_.lines.size(), options_.table,
                  samples.size() - std::ranges::count(matches.entry_of, Matches::kNone), samples.size()));
  std::vector<std::size_t> idle_lines;
  for (std::size_t row = 0; row < table_.lines.size() && idle_lines.size() < kIdleLinesNamed; ++row)
    if (!is_used[row]) idle_lines.push_back(table_.lines[row]);
  if (!idle_lines.empty())
    log_(LogLevel::info, fmt::format("the first lines of {} that label nothing: {}", options_.table,
                                     fmt::join(idle_lines, ", ")));
  return matches;
}

}  // namespace oreflow::core
