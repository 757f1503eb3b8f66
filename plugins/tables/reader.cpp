#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <oreflow/errors.hpp>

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
}

// The sheet of that name, or else the first with several columns, or else the first with anything.
Sheet& choose_sheet(std::vector<Sheet>& sheets, const std::string& name, Table& table) {
  std::vector<std::string> filled;
  Sheet* chosen = nullptr;
  bool is_wide = false;
  for (Sheet& sheet : sheets) {
    if (!name.empty() && plain(sheet.name) == plain(name)) return sheet;
    if (sheet.grid.rows.empty()) continue;
    filled.push_back(sheet.name);
    try {
      Grid top = sheet.grid;
      Table trial;
      const bool has_columns = lay_out(top, trial).size() > 1;
      if (chosen == nullptr || (has_columns && !is_wide)) chosen = &sheet;
      is_wide |= has_columns;
    } catch (const LineError&) {
      // A cover sheet, say.
    }
  }
  if (!name.empty()) throw std::runtime_error("it has no sheet '" + name + "'" + suggestion(name, filled));
  if (filled.empty()) throw std::runtime_error("it is empty");
  if (chosen == nullptr) return *std::ranges::find(sheets, filled.front(), &Sheet::name);
  if (filled.size() > 1)
    table.notes.push_back(
        fmt::format("read the sheet '{}' (set sheet to one of: {})", chosen->name, fmt::join(filled, ", ")));
  return *chosen;
}

Grid read_grid(const std::string& path, const Options& options, Table& table) {
  const std::uintmax_t size = checked_size(path);
  const std::string start = read_bytes(path, std::min<std::uintmax_t>(size, kSniffedBytes));
  if (start.starts_with("PK\x03\x04")) {
    std::vector<Sheet> sheets = read_workbook(path);
    return std::move(choose_sheet(sheets, options.sheet, table).grid);
  }
  refuse_other_formats(start);
  return split_csv(decoded(read_bytes(path, size), options.encoding, table.notes));
}

class Reader : public TableReader {
 public:
  Table read(const std::string& path, const Options& options) override try {
    if (!options.date_order.empty() && !is_one_of(options.date_order, " dmy mdy "))
      throw std::runtime_error("date_order must be dmy or mdy");
    if (!options.decimal.empty() && !is_one_of(options.decimal, " point comma "))
      throw std::runtime_error("decimal must be point or comma");
    Table table;
    Grid grid = read_grid(path, options, table);
    const std::vector<Cells> places = lay_out(grid, table);
    read_values(places, options, table);
    read_times(places, options, table);
    return table;
  } catch (const std::exception&) {
    throw std::runtime_error(path + ": " + current_error());
  }

  std::string column_name(const std::string& header) override { return tables::column_name(header); }
};

OREFLOW_SERVICE(Reader, "table", "Reads CSV files and xlsx workbooks");

}  // namespace
}  // namespace oreflow::tables
