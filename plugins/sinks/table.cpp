#include <algorithm>
#include <array>
#include <oreflow/node.hpp>
#include <set>

#include "imageio/formats.hpp"
#include "text_table.hpp"
#include "timezone/time_zone.hpp"
#include "workbook_table.hpp"

namespace oreflow::sinks {
namespace {

constexpr std::array kLeadingColumns{"frame", "time", "source", "quality", "reason"};

bool promises_another_format(const std::string& path) {
  static constexpr std::array kOthers{".xlsm", ".xls", ".ods",    ".tsv", ".parquet", ".feather",
                                      ".h5",   ".db",  ".sqlite", ".xml", ".html",    ".pdf",
                                      ".yaml", ".yml", ".gz",     ".zip", ".zst"};
  return imageio::medium_of(path) != imageio::Medium::none ||
         std::ranges::count(kOthers, imageio::extension_of(path)) > 0;
}

Cell named(Quality quality) { return std::string(name_of(quality)); }

struct Table : Node {
  static constexpr bool kSeesFailures = true;

  Param<std::string> path{this, "path", "-", "file to write; - is standard output", Scope::site};
  Choice format{this,
                "format",
                {"auto", "csv", "jsonl"},
                "auto is a workbook for .xlsx, JSON Lines for .jsonl and .ndjson, and otherwise CSV",
                Scope::site};
  Param<std::vector<std::string>> columns{
      this, "columns", std::vector<std::string>{},
      "those to write after frame, time, source, quality and reason; by default all", Scope::site};
  Param<std::string> time_zone{
      this, "time_zone", "",
      "in which to write clock times, such as America/Santiago; by default the machine's", Scope::site};

  void prepare(Setup& setup) override {
    if (path->empty()) path.reject("name a file, or - for standard output");
    choose_format();
    choose_columns(setup);
    zone_ = TimeZone(time_zone);
    live_ = setup.has_trait(kLive);
    if (workbook_ && live_) path.reject("a live line never ends, so it cannot finish a workbook (use .csv)");
    if (workbook_ && names_.size() > kMaxWorkbookColumns)
      path.reject("a workbook holds 16,384 columns at most (use .csv)");
    setup.claim(*path, path);
  }

  void start() override {
    writer_ = workbook_ ? open_workbook_table(*path, names_, host())
                        : open_text_table(*path, json_ ? json_lines_format(names_) : csv_format(names_),
                                          live_, host());
  }

  void operator()(const Record& record, Context& context) {
    const Sample& sample = context.sample;
    const Verdict& verdict = context.verdict;
    const std::array<Cell, kLeadingColumns.size()> leading{
        sample.sequence,
        sample.time_s && sample.wall_clock ? Cell(zone_.text(*sample.time_s)) : sample.time_s, sample.source,
        qualities_[static_cast<int>(verdict.quality)], verdict.reason.empty() ? Cell() : verdict.reason};
    row_.clear();
    for (const Cell& cell : leading) row_.push_back(&cell);
    for (const std::size_t position : positions_) row_.push_back(&record[position]);
    writer_->write(row_, verdict.quality != Quality::bad);
  }

  void finish(bool succeeded) override {
    if (const auto writer = std::move(writer_)) writer->finish(succeeded);
  }

 private:
  void choose_format() {
    const std::string extension = imageio::extension_of(*path);
    json_ = *format == "jsonl" || (*format == "auto" && (extension == ".jsonl" || extension == ".ndjson"));
    workbook_ = extension == ".xlsx";
    if (workbook_ && *format != "auto") format.reject("an .xlsx file cannot hold " + *format);
    if (promises_another_format(*path) || (extension == ".json" && !json_))
      path.reject("a table cannot be written as " + extension + " (use .csv, .xlsx or .jsonl)");
  }

  void choose_columns(const Setup& setup) {
    names_.assign(kLeadingColumns.begin(), kLeadingColumns.end());
    std::set<std::string> taken(names_.begin(), names_.end());
    for (const std::string& name : columns->empty() ? names_of(setup.input_columns) : *columns) {
      if (!columns->empty() && std::ranges::count(kLeadingColumns, name) > 0) continue;
      if (!taken.insert(name).second) columns.reject("the table would have two columns '" + name + "'");
      positions_.push_back(columns->empty() ? positions_.size() : setup.input_column(name, columns));
      names_.push_back(name);
    }
  }

  std::vector<std::string> names_;
  std::vector<std::size_t> positions_;
  std::vector<const Cell*> row_;
  const std::array<Cell, 3> qualities_{named(Quality::good), named(Quality::uncertain), named(Quality::bad)};
  TimeZone zone_;
  bool json_ = false;
  bool workbook_ = false;
  bool live_ = false;
  std::unique_ptr<RowWriter> writer_;
};

OREFLOW_NODE(Table, "sink.table", "Writes one row per sample, as CSV, a workbook or JSON Lines");

}  // namespace
}  // namespace oreflow::sinks
