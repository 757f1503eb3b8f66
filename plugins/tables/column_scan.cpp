#include "column_scan.hpp"

#include <cmath>
#include <oreflow/huge_pages.hpp>
#include <span>

#include "bare_number.hpp"

namespace oreflow::tables {
namespace {

using Mark = Number::Mark;
using Doubt = ColumnScan::Doubt;

}  // namespace

ColumnScan::ColumnScan(std::size_t empty_rows, bool keep_texts)
    : numbers(empty_rows, NAN), keeps_texts(keep_texts) {
  for (std::size_t row = 0; row < empty_rows; ++row) texts->add("");
}

std::size_t ColumnScan::numbers_found() const {
  std::size_t count = 0;
  for (const Sightings& seen : marks) count += seen.count;
  return count;
}

void ColumnScan::add_doubt(std::size_t row, Doubt doubt) {
  if (doubts.size() < numbers.size()) doubts.resize(numbers.size());
  doubts[row] = doubt;
}

void ColumnScan::add_mark(std::size_t row, Mark mark, std::size_t line, std::string_view cell) {
  marks[static_cast<int>(mark)].add(line, cell);
  if (mark >= Mark::open_point)
    add_doubt(row, mark == Mark::open_point ? Doubt::open_point : Doubt::open_comma);
}

[[gnu::noinline]] void ColumnScan::add_other(std::size_t row, std::size_t line, std::string_view cell) {
  numbers[row] = NAN;
  if (const std::optional<Number> number = parse_decorated_number(cell)) {
    ++decorated_numbers;
    numbers[row] = number->value;
    add_mark(row, number->mark, line, cell);
    if (number->limit != Number::Limit::none)
      (number->limit == Number::Limit::below ? below : above).add(line, cell);
  } else if (!is_missing_number(cell)) {
    words.add(line, cell);
    add_doubt(row, Doubt::word);
  }
}

[[gnu::flatten]] void ColumnScan::add(const Grid& batch, std::size_t column, std::size_t expected_rows) {
  constexpr std::size_t kRowsAhead = 8;
  const std::size_t first = numbers.size();
  const std::span rows(batch.rows);
  if (first + rows.size() > numbers.capacity())
    reserve_long(numbers, std::max({first + rows.size(), expected_rows, first * 5 / 4}));
  numbers.resize(first + rows.size());
  double* const values = numbers.data() + first;
  const bool is_sheet = !batch.is_number.empty();
  for (std::size_t i = 0; i < rows.size(); ++i) {
    // Going down a column, each cell is in another line of the cache.
    if (i + kRowsAhead < rows.size()) __builtin_prefetch(batch.cell(rows[i + kRowsAhead], column).data());
    const std::string_view cell = batch.cell(rows[i], column);
    Mark mark = Mark::none;
    if (parse_bare_number(cell, values[i], mark))
      add_mark(first + i, is_sheet && batch.holds_number(rows[i], column) ? Mark::none : mark, rows[i].line,
               cell);
    else
      add_other(first + i, rows[i].line, cell);
  }
  if (!keeps_texts && numbers_found() > kRowsSurveyed / 2 && is_mostly_bare()) texts.reset();
  if (texts)
    for (const Grid::Row& row : batch.rows) texts->add(batch.cell(row, column));
}

}  // namespace oreflow::tables
