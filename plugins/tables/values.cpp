#include "values.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "number.hpp"
#include "text.hpp"

namespace oreflow::tables {
namespace {

using Kind = TableColumn::Kind;
using Mark = Number::Mark;

struct Sightings {
  std::size_t count = 0;
  std::size_t first_row = 0;

  void add(std::size_t row) {
    if (count++ == 0) first_row = row;
  }
};

// What the cells of one column look like.
struct Tally {
  std::array<Sightings, 4> marks;  // by Mark
  Sightings below;
  Sightings above;
  Sightings words;
  std::size_t numbers = 0;

  const Sightings& with(Mark mark) const { return marks[static_cast<int>(mark)]; }
  bool is_numeric() const { return numbers >= words.count; }
};

std::optional<Number> number_at(const Grid& grid, const Grid::Row& row, std::size_t column) {
  std::optional<Number> number = parse_number(grid.cell(row, column));
  if (number && grid.holds_number(row, column)) number->mark = Mark::none;
  return number;
}

// Row by row, which is how the cells lie in memory. Where the mark could be either, it is the point.
std::vector<Tally> read_numbers(const std::vector<Cells>& places, Table& table) {
  const Grid& grid = places.front().grid;
  std::vector<Tally> tallies(places.size());
  for (TableColumn& column : table.columns) column.numbers.reserve(grid.rows.size());
  for (std::size_t row = 0; row < grid.rows.size(); ++row) {
    for (std::size_t column = 0; column < places.size(); ++column) {
      const std::optional<Number> number = number_at(grid, grid.rows[row], places[column].column);
      table.columns[column].numbers.push_back(number ? number->value : NAN);
      Tally& tally = tallies[column];
      if (number) {
        ++tally.numbers;
        tally.marks[static_cast<int>(number->mark)].add(row);
        if (number->limit != Number::Limit::none)
          (number->limit == Number::Limit::below ? tally.below : tally.above).add(row);
      } else if (!is_missing_number(places[column][row])) {
        tally.words.add(row);
      }
    }
  }
  return tallies;
}

Mark mark_shown(bool point, bool comma) {
  if (point == comma) return point ? Mark::either : Mark::none;
  return point ? Mark::point : Mark::comma;
}

// The option settles "1,234"; else the rest of its column; else the rest of the file.
Mark settle_mark(const Cells& cells, const Tally& tally, Mark of_file, const std::string& option) {
  if (!option.empty()) return option == "comma" ? Mark::comma : Mark::point;
  Mark mark = mark_shown(tally.with(Mark::point).count > 0, tally.with(Mark::comma).count > 0);
  if (mark == Mark::none) mark = of_file;
  if (mark == Mark::point || mark == Mark::comma) return mark;
  for (std::size_t row = 0; row < cells.size(); ++row) {
    const auto number = number_at(cells.grid, cells.grid.rows[row], cells.column);
    if (!number || number->mark != Mark::either) continue;
    // Only where commas are decimal marks, or semicolons hint at that, can a point part thousands.
    if (mark == Mark::none && cells.grid.separator != ';' &&
        std::abs(number->value) < std::abs(number->comma_value))
      continue;
    throw LineError(cells.line(row), fmt::format("{} may be {} or {}: set decimal to point or comma",
                                                 quoted(cells[row]), number->value, number->comma_value));
  }
  return Mark::point;
}

void note(const Cells& cells, const Sightings& seen, const TableColumn& column, std::string_view what,
          Table& table) {
  if (seen.count == 0) return;
  table.notes.push_back(fmt::format("line {}, column {}: {} {}{}", cells.line(seen.first_row), column.name,
                                    quoted(cells[seen.first_row]), what,
                                    seen.count > 1 ? fmt::format(" (and {} more)", seen.count - 1) : ""));
}

void finish_numbers(const Cells& cells, const Tally& tally, Mark mark, TableColumn& column, Table& table) {
  if (mark == Mark::comma && tally.with(Mark::either).count > 0) {
    for (std::size_t row = 0; row < cells.size(); ++row)
      if (const auto number = number_at(cells.grid, cells.grid.rows[row], cells.column);
          number && number->mark == Mark::either)
        column.numbers[row] = number->comma_value;
  }
  for (std::size_t row = 0; column.unreadable.size() < tally.words.count; ++row)
    if (std::isnan(column.numbers[row]) && !is_missing_number(cells[row])) column.unreadable.push_back(row);
  note(cells, tally.words, column, "is not a number, and is left empty", table);
  note(cells, tally.below, column, "is read as half the limit", table);
  note(cells, tally.above, column, "is read as the limit", table);
}

bool read_vectors(const Cells& cells, TableColumn& column) {
  std::vector<std::vector<double>> vectors;
  std::size_t lists = 0;
  std::size_t singles = 0;
  for (std::size_t row = 0; row < cells.size(); ++row) {
    auto vector = parse_vector(is_missing(cells[row]) ? "" : cells[row]);
    if (!vector) return false;
    if (!vector->empty()) ++(vector->size() > 1 ? lists : singles);
    vectors.push_back(std::move(*vector));
  }
  if (lists <= singles) return false;
  column.vectors = std::move(vectors);
  return true;
}

// Undoes the apostrophe that keeps a spreadsheet from running text as a formula.
std::string text_of(std::string_view cell) {
  if (cell.starts_with('\'') && cell.find_first_of("=+-@\t\r") == 1) cell.remove_prefix(1);
  return is_missing(cell) ? "" : composed(cell);
}

}  // namespace

void read_values(const std::vector<Cells>& places, const TableReader::Options& options, Table& table) {
  const std::vector<Tally> tallies = read_numbers(places, table);
  const auto any_shows = [&](Mark mark) {
    return std::ranges::any_of(
        tallies, [&](const Tally& tally) { return tally.is_numeric() && tally.with(mark).count > 0; });
  };
  const Mark of_file = mark_shown(any_shows(Mark::point), any_shows(Mark::comma));

  for (std::size_t position = 0; position < places.size(); ++position) {
    const Cells& cells = places[position];
    const Tally& tally = tallies[position];
    TableColumn& column = table.columns[position];
    // "120 340" is a vector in oreflow's own tables, and one number in others.
    if ((table.from_oreflow || tally.words.count > 0) && read_vectors(cells, column)) {
      column.kind = Kind::vector;
    } else if (tally.is_numeric()) {
      const bool open = tally.with(Mark::either).count > 0;
      finish_numbers(cells, tally, open ? settle_mark(cells, tally, of_file, options.decimal) : Mark::point,
                     column, table);
    } else {
      column.kind = Kind::text;
      if (tally.numbers > 0)
        note(cells, tally.words, column, "is not a number, so the column is text", table);
    }
    if (column.kind != Kind::number) column.numbers = std::vector<double>();
    if (column.kind == Kind::text || options.keep_texts)
      for (std::size_t row = 0; row < cells.size(); ++row) column.texts.push_back(text_of(cells[row]));
  }
}

}  // namespace oreflow::tables
