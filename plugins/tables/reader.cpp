#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <optional>
#include <oreflow/errors.hpp>

#include "body.hpp"
#include "csv.hpp"
#include "text.hpp"
#include "times.hpp"
#include "values.hpp"
#include "workbook.hpp"

namespace oreflow::tables {
namespace {

namespace fs = std::filesystem;
using Options = TableReader::Options;
constexpr std::uintmax_t kMaxFileBytes = 1 << 30;
constexpr std::size_t kSniffedBytes = 4096;

std::uintmax_t checked_size(const std::string& path) {
  std::error_code error;
  const fs::file_status status = fs::status(path, error);
  if (error) throw std::runtime_error(error.message());
  if (!fs::is_regular_file(status))
    throw std::runtime_error(fmt::format("it is {}, not a CSV file or a workbook",
                                         fs::is_directory(status) ? "a folder" : "a pipe or a device"));
  const std::uintmax_t size = fs::file_size(path);
  if (size > kMaxFileBytes) throw std::runtime_error("a table may have 1 GiB at most: split it");
  return size;
}

std::string read_bytes(const std::string& path, std::size_t count) {
  std::string bytes(count, '\0');
  if (!std::ifstream(path, std::ios::binary).read(bytes.data(), static_cast<std::streamsize>(count)))
    throw std::runtime_error("it cannot be read: check its permissions");
  return bytes;
}

void refuse_other_formats(std::string_view start) {
  if (start.starts_with("\xD0\xCF\x11\xE0"))
    throw std::runtime_error("it is an .xls or password-protected workbook: save it as plain .xlsx or CSV");
  const bool is_utf16 = start.starts_with("\xFF\xFE") || start.starts_with("\xFE\xFF");
  const auto controls = std::ranges::count_if(start, [](char letter) { return letter > 0 && letter < '\t'; });
  if (!is_utf16 && (controls > 4 || std::ranges::count(start, '\0') * 3 > std::ssize(start)))
    throw std::runtime_error("it is neither CSV text nor an .xlsx workbook");
  // Many systems' "export to Excel" writes these, under any name.
  const std::string first = plain(trimmed(start.substr(0, 64)));
  for (const char* markup : {"<?xml", "<html", "<!doctype", "<table", "<meta", "{\""})
    if (first.starts_with(markup))
      throw std::runtime_error("it is HTML, XML or JSON, not a table: save it as .xlsx or CSV");
}

const Workbook::Sheet& sheet_called(const Workbook& book, const std::string& name) {
  std::vector<std::string> names;
  for (const Workbook::Sheet& sheet : book.sheets) {
    if (plain(trimmed(sheet.name)) == plain(trimmed(name))) return sheet;
    names.push_back(sheet.name);
  }
  throw std::runtime_error("it has no sheet '" + name + "'" + suggestion(name, names));
}

// None for a cover sheet, say.
std::size_t columns_in(Grid& top) try {
  std::vector<std::string> notes;
  return lay_out(top, notes).named_columns();
} catch (const LineError&) {
  return 0;
}

// The first with several columns, or else with one, or else with anything.
const Workbook::Sheet& likely_sheet(Workbook& book, std::vector<std::string>& notes) {
  if (book.sheets.size() == 1) return book.sheets[0];
  std::vector<std::string> filled;
  const Workbook::Sheet* chosen = nullptr;
  std::size_t most_columns = 0;
  for (const Workbook::Sheet& sheet : book.sheets) {
    Grid top;
    open_sheet(book, sheet)->read(top);
    if (top.rows.empty()) continue;
    filled.push_back(sheet.name);
    if (const std::size_t columns = std::min<std::size_t>(columns_in(top), 2);
        chosen == nullptr || columns > most_columns) {
      chosen = &sheet;
      most_columns = columns;
    }
  }
  if (chosen == nullptr) throw std::runtime_error("it is empty");
  if (filled.size() > 1)
    notes.push_back(
        fmt::format("read the sheet '{}' (set sheet to one of: {})", chosen->name, fmt::join(filled, ", ")));
  return *chosen;
}

// A file after one pass.
struct Scanned {
  Table table;
  std::vector<ColumnScan> scans;
  char separator = 0;

  Scanned(const std::string& path, const Options& options, bool keep_texts) {
    const std::string start = read_bytes(path, std::min<std::uintmax_t>(checked_size(path), kSniffedBytes));
    std::optional<Workbook> book;
    std::unique_ptr<RowSource> rows;
    if (start.starts_with("PK\x03\x04")) {
      book.emplace(path);
      rows = open_sheet(*book, options.sheet.empty() ? likely_sheet(*book, table.notes)
                                                     : sheet_called(*book, options.sheet));
    } else {
      refuse_other_formats(start);
      rows = open_csv(path, options.encoding, table.notes);
    }
    scans = scan_table(*rows, keep_texts, table);
    separator = rows->separator;
  }

  // As when a column begins with numbers and goes on with more words.
  bool lacks_texts() const {
    for (std::size_t column = 0; column < scans.size(); ++column)
      if (!scans[column].texts &&
          (!scans[column].is_mostly_bare() || may_name_times(table.columns[column].name)))
        return true;
    return false;
  }
};

Table read_table(const std::string& path, const Options& options) {
  std::optional<Scanned> file(std::in_place, path, options, options.keep_texts);
  if (file->lacks_texts()) file.emplace(path, options, true);
  Table& table = file->table;
  read_values(file->scans, options.decimal, file->separator, table);
  const std::vector<bool> merged = read_times(file->scans, options, table);
  std::vector<TableColumn> columns;
  for (std::size_t position = 0; position < merged.size(); ++position) {
    if (merged[position]) continue;
    TableColumn& column = columns.emplace_back(std::move(table.columns[position]));
    std::optional<Texts>& texts = file->scans[position].texts;
    if (column.kind == TableColumn::Kind::text || options.keep_texts) column.texts = read_texts(*texts);
    texts.reset();
  }
  table.columns = std::move(columns);
  return std::move(table);
}

class Reader : public TableReader {
 public:
  Table read(const std::string& path, const Options& options) override try {
    if (!options.date_order.empty() && !is_one_of(options.date_order, " dmy mdy "))
      throw std::runtime_error("date_order must be dmy or mdy");
    if (!options.decimal.empty() && !is_one_of(options.decimal, " point comma "))
      throw std::runtime_error("decimal must be point or comma");
    return read_table(path, options);
  } catch (const std::exception&) {
    throw std::runtime_error(path + ": " + current_error());
  }

  std::string column_name(const std::string& header) override { return tables::column_name(header); }
  double time_s(const std::string& text, const Options& options) override {
    return read_time_s(text, options);
  }
};

OREFLOW_SERVICE(Reader, "table", "Reads CSV files and xlsx workbooks");

}  // namespace
}  // namespace oreflow::tables
