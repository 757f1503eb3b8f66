#include <fmt/compile.h>

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <oreflow/source.hpp>
#include <oreflow/table_reader.hpp>
#include <unordered_map>

#include "timezone/time_zone.hpp"

namespace oreflow::tables {
namespace {

using Kind = TableColumn::Kind;
constexpr std::size_t kReadAhead = 4096;
constexpr std::size_t kCommonTextsPerColumn = 32;

std::optional<Quality> quality_called(std::string_view name) {
  for (const Quality quality : {Quality::good, Quality::uncertain, Quality::bad})
    if (name == name_of(quality)) return quality;
  return std::nullopt;
}

std::string text_at(const TableColumn* column, std::size_t row) {
  if (column == nullptr || column->kind == Kind::vector) return "";
  if (column->kind == Kind::text) return column->texts[row];
  return std::isnan(column->numbers[row]) ? "" : fmt::format("{}", column->numbers[row]);
}

// A table, and those of its columns that describe a sample rather than measure it.
struct Samples {
  Table table;
  const TableColumn* frame = find("frame");
  const TableColumn* time = nullptr;
  const TableColumn* source = find("source");
  const TableColumn* quality = find("quality");
  const TableColumn* reason = find("reason");
  const TableColumn* clip = find("clip");

  // A column that only shares a name with one of oreflow's stays a measurement.
  explicit Samples(Table read) : table(std::move(read)) {
    const auto dated = std::ranges::find(table.columns, Kind::time, &TableColumn::kind);
    const TableColumn* seconds = find("time");
    if (dated != table.columns.end())
      time = &*dated;
    else if (seconds != nullptr && seconds->kind == Kind::number &&
             (seconds->header.size() == 4 || seconds->header.ends_with("(s)") ||
              seconds->header.ends_with("[s]")))
      time = seconds;
    if (reason == nullptr || !all_texts(quality, [](const auto& text) { return quality_called(text); }))
      quality = reason = nullptr;
    if (table.from_oreflow) return;
    if (!all_texts(source, [](const auto& text) { return text.find_first_of("./:") != std::string::npos; }))
      source = nullptr;
    if (frame != nullptr && (frame->kind != Kind::number || !std::ranges::is_sorted(frame->numbers)))
      frame = nullptr;
  }

  bool describes(const TableColumn& column) const {
    return std::ranges::count(std::array{frame, time, source, quality, reason}, &column) > 0;
  }

  const TableColumn* find(std::string_view name) const {
    const auto found = std::ranges::find(table.columns, name, &TableColumn::name);
    return found == table.columns.end() ? nullptr : &*found;
  }

  std::string clip_at(std::size_t row) const {
    if (clip != nullptr || source == nullptr) return text_at(clip, row);
    // A video is the source of many rows; stills share their folder.
    std::string name = text_at(source, row);
    if ((row > 0 && name == text_at(source, row - 1)) ||
        (row + 1 < table.lines.size() && name == text_at(source, row + 1)))
      return name;
    return name.substr(0, name.find_last_of("/\\") + 1);
  }

 private:
  template <class Test>
  static bool all_texts(const TableColumn* column, Test test) {
    return column != nullptr && column->kind == Kind::text &&
           std::ranges::all_of(column->texts, [&](const auto& text) { return bool(test(text)); });
  }
};

struct TableSource : Source<std::size_t> {
  Param<std::string> uri{this, "uri", kRequired, "CSV file or xlsx workbook", Scope::site};
  Param<std::string> sheet{this, "sheet", "", "of a workbook; by default the first that holds a table",
                           Scope::site};
  Choice date_order{
      this, "date_order", {"auto", "dmy", "mdy"}, "settles dates such as 03/04/2026", Scope::site};
  Choice decimal{this, "decimal", {"auto", "point", "comma"}, "settles numbers such as 1,234", Scope::site};
  Param<std::string> time_zone{
      this, "time_zone", "", "of times without an offset, such as America/Santiago; by default the machine's",
      Scope::site};
  Param<std::string> encoding{this, "encoding", "",
                              "of a CSV file that is not Unicode, such as GBK; by default windows-1252",
                              Scope::site};

  void prepare(Setup& setup) override {
    if (uri->empty()) uri.reject("name a CSV file or an xlsx workbook");
    zone_ = TimeZone(time_zone);
    path_ = uri->substr(uri->starts_with("file://") ? 7 : 0);
    try {
      load();
    } catch (const std::exception&) {
      uri.reject(current_error());
    }
    for (const TableColumn& column : samples_->table.columns)
      if (!samples_->describes(column)) add_column(column, setup);
  }

  void start() override {
    if (host().is_claimed(path_))
      throw std::runtime_error(path_ + " is both read and written: name another output");
    for (const std::string& note : samples_->table.notes) host().log(LogLevel::warning, path_ + ": " + note);
    for (const std::string& note : renamings_) host().log(LogLevel::warning, path_ + ": " + note);
    file_ = std::filesystem::path(path_).filename();
  }

  SourceInfo info() const override { return {samples_->table.lines.size(), kReadAhead}; }

  std::optional<Capture<std::size_t>> read(const std::stop_token& /*stop*/) override {
    if (next_row_ == samples_->table.lines.size()) return std::nullopt;
    const std::size_t row = next_row_++;
    Stamp stamp{.source = text_at(samples_->source, row)};
    if (stamp.source.empty())
      stamp.source = fmt::format(FMT_COMPILE("{}:{}"), file_, samples_->table.lines[row]);
    if (const TableColumn* time = samples_->time; time != nullptr && !std::isnan(time->numbers[row])) {
      stamp.time_s = time->numbers[row];
      stamp.wall_clock = time->kind == Kind::time;
    }
    std::string clip = samples_->clip_at(row);
    stamp.starts_clip = row == 0 || clip != clip_;
    clip_ = std::move(clip);
    return Capture<std::size_t>{std::move(stamp), row};
  }

  Record operator()(const Capture<std::size_t>& capture, Context& context) const {
    const std::size_t row = capture.data;
    if (samples_->quality != nullptr)
      context.verdict.inherit(
          {*quality_called(samples_->quality->texts[row]), text_at(samples_->reason, row)});
    Record record;
    record.reserve(measured_.size());
    for (std::size_t position = 0; position < measured_.size(); ++position) {
      if (const double* numbers = clean_numbers_[position]) {
        record.set(position, numbers[row]);
        continue;
      }
      const TableColumn& column = *measured_[position];
      record.set(position, cell_at(column, row));
      if (std::ranges::binary_search(column.unreadable, row))
        context.flag(Quality::uncertain, column.name + " is not a number");
    }
    return record;
  }

 private:
  void load() {
    const auto chosen = [](const Choice& choice) { return *choice == "auto" ? "" : *choice; };
    const TableReader::Options options{.sheet = *sheet,
                                       .date_order = chosen(date_order),
                                       .decimal = chosen(decimal),
                                       .time_zone = *time_zone,
                                       .encoding = *encoding};
    const std::string key = fmt::format("source.table\n{}\n{}\n{}\n{}\n{}\n{}", path_, *sheet, *date_order,
                                        *decimal, *time_zone, *encoding);
    samples_ = host().shared<Samples>(key, [&] {
      return std::make_shared<Samples>(host().service<TableReader>("table")->read(path_, options));
    });
  }

  // Clips and further times are text, so that no model takes them for features.
  ColumnKind kind_of(const TableColumn& column) const {
    if (column.kind == Kind::vector) return ColumnKind::vector;
    return column.kind == Kind::number && &column != samples_->clip ? ColumnKind::number : ColumnKind::text;
  }

  void add_column(const TableColumn& column, Setup& setup) {
    std::string name = column.name;
    if (std::ranges::count(std::array{"frame", "time", "source", "quality", "reason"}, name) > 0) {
      do name.insert(0, "table_");
      while (samples_->find(name) != nullptr);
      renamings_.push_back(fmt::format("the column {} is called {}, as every row has a {} of its own",
                                       column.name, name, column.name));
    }
    setup.add_column({name, column.header, kind_of(column)});
    measured_.push_back(&column);
    const bool is_clean = kind_of(column) == ColumnKind::number && column.unreadable.empty();
    clean_numbers_.push_back(is_clean ? column.numbers.data() : nullptr);
    const std::size_t most = common_texts_.size() + kCommonTextsPerColumn;
    for (auto text = column.texts.begin(); text != column.texts.end() && common_texts_.size() < most; ++text)
      if (!text->empty()) common_texts_.try_emplace(*text, *text);
  }

  Cell cell_at(const TableColumn& column, std::size_t row) const {
    if (kind_of(column) == ColumnKind::number) return column.numbers[row];
    if (column.kind == Kind::vector) return column.vectors[row].empty() ? Cell() : column.vectors[row];
    if (column.kind == Kind::time)
      return std::isnan(column.numbers[row]) ? Cell() : zone_.text(column.numbers[row]);
    if (column.kind == Kind::text)
      if (const auto common = common_texts_.find(column.texts[row]); common != common_texts_.end())
        return common->second;
    std::string text = text_at(&column, row);
    return text.empty() ? Cell() : std::move(text);
  }

  std::string path_;
  std::string file_;
  TimeZone zone_;
  std::shared_ptr<const Samples> samples_;
  std::vector<const TableColumn*> measured_;
  std::vector<const double*> clean_numbers_;                 // of each, where that is all there is to it
  std::unordered_map<std::string_view, Cell> common_texts_;  // the records of a class share its name
  std::vector<std::string> renamings_;
  std::size_t next_row_ = 0;
  std::string clip_;
};

OREFLOW_NODE(TableSource, "source.table", "One record per row of a CSV file or an xlsx workbook");

}  // namespace
}  // namespace oreflow::tables
