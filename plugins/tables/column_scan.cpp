#include "column_scan.hpp"

#include <sys/mman.h>

#include <cmath>
#include <memory>

#include "bare_number.hpp"

namespace oreflow::tables {
namespace {

using Mark = Number::Mark;
using Doubt = ColumnScan::Doubt;

// Page faults would take as long as parsing. Only whole huge pages are asked for, so none is wasted.
void reserve_in_huge_pages(std::vector<double>& numbers, std::size_t count) {
  constexpr std::size_t kHugePageBytes = 2 << 20;
  numbers.reserve(count);
  void* start = numbers.data();
  std::size_t bytes = count * sizeof(double);
  if (std::align(kHugePageBytes, kHugePageBytes, start, bytes) != nullptr)
    madvise(start, bytes - bytes % kHugePageBytes, MADV_HUGEPAGE);
}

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

// Of the last row.
void ColumnScan::add_doubt(Doubt doubt) {
  if (doubts.size() + 1 < numbers.size()) doubts.resize(numbers.size() - 1);
  doubts.push_back(doubt);
}

void ColumnScan::add_number(double value, Mark mark, std::size_t line, std::string_view cell) {
  numbers.push_back(value);
  marks[static_cast<int>(mark)].add(line, cell);
  if (mark >= Mark::open_point) add_doubt(mark == Mark::open_point ? Doubt::open_point : Doubt::open_comma);
}

[[gnu::noinline]] void ColumnScan::add_other(std::size_t line, std::string_view cell) {
  if (const std::optional<Number> number = parse_decorated_number(cell)) {
    ++decorated_numbers;
    add_number(number->value, number->mark, line, cell);
    if (number->limit != Number::Limit::none)
      (number->limit == Number::Limit::below ? below : above).add(line, cell);
    return;
  }
  numbers.push_back(NAN);
  if (is_missing_number(cell)) return;
  words.add(line, cell);
  add_doubt(Doubt::word);
}

[[gnu::flatten]] void ColumnScan::add(const Grid& batch, std::size_t column, std::size_t expected_rows) {
  if (const std::size_t needed = numbers.size() + batch.rows.size(); needed > numbers.capacity())
    reserve_in_huge_pages(numbers, std::max({needed, expected_rows, numbers.size() * 5 / 4}));
  for (const Grid::Row& row : batch.rows) {
    const std::string_view cell = batch.cell(row, column);
    double value = 0;
    Mark mark = Mark::none;
    if (parse_bare_number(cell, value, mark))
      add_number(value, batch.holds_number(row, column) ? Mark::none : mark, row.line, cell);
    else
      add_other(row.line, cell);
  }
  if (!keeps_texts && numbers_found() > kRowsSurveyed / 2 && is_mostly_bare()) texts.reset();
  if (texts)
    for (const Grid::Row& row : batch.rows) texts->add(batch.cell(row, column));
}

}  // namespace oreflow::tables
