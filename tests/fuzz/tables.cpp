// CSV files, workbooks and label sheets.
#include <minizip/zip.h>

#include <algorithm>
#include <oreflow/testing.hpp>

#include "harness.hpp"
#include "learning/label_sheet.hpp"

namespace oreflow::fuzz {
namespace {

using Kind = TableColumn::Kind;

TableReader& reader() {
  static const auto kReader = testing::TestHost().service<TableReader>("table");
  return *kReader;
}

// In a zone whose clocks change.
TableReader::Options options() { return {.time_zone = "Europe/Berlin", .keep_texts = true}; }

void check_shape(const Table& table) {
  const std::size_t rows = table.lines.size();
  require(rows > 0 && !table.columns.empty(), "a table has rows and columns");
  std::set<std::string> names;
  for (const TableColumn& column : table.columns) {
    require(!column.name.empty() && names.insert(column.name).second, "each column has a name of its own");
    const bool has_numbers = column.kind == Kind::number || column.kind == Kind::time;
    require(column.texts.size() == rows && (!has_numbers || column.numbers.size() == rows) &&
                (column.kind != Kind::vector || column.vectors.size() == rows),
            "each column has a cell in each row");
    require(std::ranges::none_of(column.numbers, [](double number) { return std::isinf(number); }),
            "no number is infinite");
    for (const std::size_t row : column.unreadable) require(row < rows, "an unreadable cell is in a row");
  }
}

// Without texts, numbers take a quicker way.
void check_same_numbers(const Table& table, const std::string& path) {
  const Table quick = reader().read(path, {.time_zone = options().time_zone});
  const auto same = [](double a, double b) { return a == b || (std::isnan(a) && std::isnan(b)); };
  const auto same_column = [&](const TableColumn& a, const TableColumn& b) {
    return a.kind == b.kind && std::ranges::equal(a.numbers, b.numbers, same);
  };
  require(std::ranges::equal(table.columns, quick.columns, same_column), "keeping texts changes no number");
}

// The reader puts the path before any exception's text, so those of the standard library are told by it.
bool reads(const std::string& path) {
  try {
    const Table table = reader().read(path, options());
    check_shape(table);
    require(accepts([&] { check_same_numbers(table, path); }), "keeping texts changes no refusal");
    return true;
  } catch (const std::runtime_error& error) {
    const std::string_view cause = std::string_view(error.what()).substr(path.size());
    for (const char* start : {": std::", ": basic_string", ": vector::", ": map::"})
      require(!cause.starts_with(start), "a refusal says what is wrong");
    return false;
  }
}

// A CSV file, or a workbook as it is stored.
OREFLOW_FUZZ_TARGET(table) { return reads(write_scratch("table", input)); }

// Members parted by an empty line, each with its name on its first line. They are zipped here, so that the
// checksums hold.
OREFLOW_FUZZ_TARGET(workbook) {
  const std::string path = write_scratch("workbook", "");
  zipFile zip = zipOpen64(path.c_str(), APPEND_STATUS_CREATE);
  while (!input.empty()) {
    std::string_view member = take_until(input, "\n\n");
    const std::string name(take_until(member, "\n"));
    zipOpenNewFileInZip(zip, name.c_str(), nullptr, nullptr, 0, nullptr, 0, nullptr, 0, 0);
    zipWriteInFileInZip(zip, member.data(), member.size());
    zipCloseFileInZip(zip);
  }
  zipClose(zip, nullptr);
  return reads(path);
}

// Two clips of four frames: by the minute from 2026-03-04 05:00 UTC, or by the second from 0.
std::vector<Sample> footage(bool wall_clock) {
  std::vector<Sample> samples(8);
  for (std::size_t i = 0; i < samples.size(); ++i)
    samples[i] = {{.time_s = wall_clock ? 1772600400 + 60 * i : i,
                   .wall_clock = wall_clock,
                   .source = (i < 4 ? "day/a/" : "day/b/") + std::to_string(i % 4) + ".jpg"},
                  i,
                  i / 4};
  return samples;
}

void check_labels(const core::LabelSheet& sheet, const std::vector<Sample>& samples, Task task) try {
  const core::Matches matches = sheet.match(samples, task);
  for (const std::size_t entry : matches.entry_of)
    require(entry == core::Matches::kNone || entry < matches.values.size(), "a sample's entry exists");
  require(matches.window_s.value_or(1) > 0, "a window has a length");
  require(core::make_labels(matches, task).truth.size() == samples.size(), "each sample has its place");
} catch (const std::runtime_error& error) {
  require(std::string_view(error.what()).find("sheet") != std::string_view::npos,
          "a refusal names the sheet");
  throw;
}

OREFLOW_FUZZ_TARGET(label_sheet) {
  const core::LabelOptions given{.table = write_scratch("sheet", input), .reading = options()};
  std::optional<core::LabelSheet> sheet;
  if (!accepts([&] { sheet.emplace(reader(), given, "grade", [](LogLevel, const std::string&) {}); }))
    return false;
  bool matched = false;
  for (const Task task : {Task::classification, Task::regression}) {
    accepts([&] { sheet->clock_stretches(task); });
    for (const bool wall_clock : {false, true})
      matched |= accepts([&] { check_labels(*sheet, footage(wall_clock), task); });
  }
  return matched;
}

}  // namespace
}  // namespace oreflow::fuzz
