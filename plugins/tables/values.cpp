#include "values.hpp"

#include <fmt/format.h>

#include <boost/algorithm/string/replace.hpp>

#include "text.hpp"

namespace oreflow::tables {
namespace {

using Kind = TableColumn::Kind;
using Mark = Number::Mark;
using Doubt = ColumnScan::Doubt;

struct MarksSeen {
  bool point = false;
  bool comma = false;

  void add(const ColumnScan& scan) {
    point |= scan.with(Mark::point).count > 0;
    comma |= scan.with(Mark::comma).count > 0;
  }
};

// The option settles "1,234"; else the rest of its column; else the rest of the file.
bool has_decimal_comma(const ColumnScan& scan, MarksSeen in_file, const std::string& option, char separator) {
  if (!option.empty()) return option == "comma";
  MarksSeen seen;
  seen.add(scan);
  if (!seen.point && !seen.comma) seen = in_file;
  if (seen.point != seen.comma) return seen.comma;
  // Only where commas are decimal marks, or semicolons hint at that, can a point part thousands.
  const Mark open = scan.with(Mark::open_comma).count == 0 && (seen.comma || separator == ';')
                        ? Mark::open_point
                        : Mark::open_comma;
  const Sightings& doubtful = scan.with(open);
  if (doubtful.count == 0) return false;
  const double value = parse_number(doubtful.first_text)->value;
  throw LineError(doubtful.first_line,
                  fmt::format("{} may be {} or {}: set decimal to point or comma",
                              quoted(doubtful.first_text), value, with_decimal_comma(value, open)));
}

void note(const Sightings& seen, const TableColumn& column, std::string_view what, Table& table) {
  if (seen.count == 0) return;
  table.notes.push_back(fmt::format("line {}, column {}: {} {}{}", seen.first_line, column.name,
                                    quoted(seen.first_text), what, seen.others()));
}

void read_numbers(ColumnScan& scan, bool decimal_comma, TableColumn& column, Table& table) {
  column.numbers.swap(scan.numbers);
  for (std::size_t row = 0; row < scan.doubts.size(); ++row) {
    const Doubt doubt = scan.doubts[row];
    if (doubt == Doubt::word)
      column.unreadable.push_back(row);
    else if (decimal_comma && doubt != Doubt::none)
      column.numbers[row] = with_decimal_comma(
          column.numbers[row], doubt == Doubt::open_point ? Mark::open_point : Mark::open_comma);
  }
  note(scan.words, column, "is not a number, and is left empty", table);
  note(scan.below, column, "is read as half the limit", table);
  note(scan.above, column, "is read as the limit", table);
}

bool read_vectors(const Texts& cells, TableColumn& column) {
  std::vector<std::vector<double>> vectors;
  std::size_t lists = 0;
  std::size_t singles = 0;
  for (std::size_t row = 0; row < cells.size(); ++row) {
    if (is_missing(cells[row])) continue;
    auto vector = parse_vector(cells[row]);
    if (!vector) return false;
    ++(vector->size() > 1 ? lists : singles);
    vectors.resize(row);
    vectors.push_back(std::move(*vector));
  }
  if (lists <= singles) return false;
  vectors.resize(cells.size());
  column.vectors = std::move(vectors);
  return true;
}

// Undoes the apostrophe that keeps a spreadsheet from running text as a formula.
std::string text_of(std::string_view cell) {
  cell = without_formula(cell);
  if (cell.starts_with('\'') &&
      cell.find_first_of("=+-@\t\r") == std::min(cell.find_first_not_of(" \n", 1), cell.size()))
    cell = trimmed(cell.substr(1));
  if (is_missing(cell)) return "";
  if (cell.find('\0') == std::string_view::npos) return composed(cell);
  // A zero byte is damage, and would cut short every message that quotes the text.
  return boost::replace_all_copy(composed(cell), std::string(1, '\0'), "\uFFFD");
}

}  // namespace

void read_values(std::vector<ColumnScan>& scans, const std::string& decimal, char separator, Table& table) {
  MarksSeen in_file;
  for (const ColumnScan& scan : scans)
    if (scan.is_numeric()) in_file.add(scan);

  for (std::size_t position = 0; position < scans.size(); ++position) {
    ColumnScan& scan = scans[position];
    TableColumn& column = table.columns[position];
    // "120 340" is a vector in oreflow's own tables, and one number in others.
    if (!scan.is_mostly_bare() && (table.from_oreflow || scan.words.count > 0) &&
        read_vectors(*scan.texts, column)) {
      column.kind = Kind::vector;
    } else if (scan.is_numeric()) {
      read_numbers(scan, has_decimal_comma(scan, in_file, decimal, separator), column, table);
    } else {
      column.kind = Kind::text;
      if (scan.numbers_found() > 0) note(scan.words, column, "is not a number, so the column is text", table);
    }
    scan.numbers = std::vector<double>();
  }
}

std::vector<std::string> read_texts(const Texts& cells) {
  std::vector<std::string> texts;
  texts.reserve(cells.size());
  for (std::size_t row = 0; row < cells.size(); ++row) texts.push_back(text_of(cells[row]));
  return texts;
}

}  // namespace oreflow::tables
