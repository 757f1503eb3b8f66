#pragma once

#include <algorithm>
#include <cstdint>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace oreflow::tables {

inline constexpr std::size_t kMaxCells = 100'000'000;
inline constexpr std::size_t kMaxColumns = 16384;
inline constexpr std::size_t kRowsSurveyed = 100;

// A fault at one line of the file. The reader adds the file's name.
struct LineError : std::runtime_error {
  LineError(std::size_t line, const std::string& why)
      : std::runtime_error("line " + std::to_string(line) + ": " + why), cause(why) {}

  std::string cause;
};

// Empty cells take memory but need not be written, so a small file could stand for a vast table.
inline std::size_t most_cells_in(std::size_t bytes) {
  return std::clamp<std::size_t>(bytes, 4'000'000, kMaxCells);
}
inline void check_cell_count(std::size_t cells, std::size_t bytes, std::size_t line) {
  if (cells > most_cells_in(bytes))
    throw LineError(line,
                    "a table may have 100 million cells at most, counting empty ones, and past 4 million no "
                    "more than it has bytes");
}

// The trimmed cells of some rows of a CSV file or a sheet, before anything is known of their meaning.
struct Grid {
  struct Span {
    std::uint32_t start;
    std::uint32_t size;
  };
  struct Row {
    std::uint32_t first_cell;
    std::uint32_t width;
    std::uint32_t line;  // from 1
  };

  std::string letters;
  std::vector<Span> cells;  // in `letters`
  std::vector<Row> rows;    // empty ones are left out
  // By cell of a sheet: whether it is stored as a number, and so has a decimal point in any country.
  std::vector<bool> is_number;

  std::string_view cell(const Row& row, std::size_t column) const {
    if (column >= row.width) return {};
    const Span span = cells[row.first_cell + column];
    return {letters.data() + span.start, span.size};
  }
  bool holds_number(const Row& row, std::size_t column) const {
    return !is_number.empty() && column < row.width && is_number[row.first_cell + column];
  }
  std::size_t first_filled(const Row& row) const {
    std::size_t column = 0;
    while (cell(row, column).empty()) ++column;
    return column;
  }
  std::size_t filled_cells(const Row& row) const {
    const auto first = cells.begin() + row.first_cell;
    return std::count_if(first, first + row.width, [](Span span) { return span.size > 0; });
  }

  void add_cell(std::string_view text, bool number = false) {
    cells.push_back({static_cast<std::uint32_t>(letters.size()), static_cast<std::uint32_t>(text.size())});
    letters += text;
    is_number.push_back(number);
  }

  // Makes a row of the cells added since the last call.
  void end_row(std::size_t line) {
    const std::uint32_t first = rows.empty() ? 0 : rows.back().first_cell + rows.back().width;
    if (std::any_of(cells.begin() + first, cells.end(), [](Span span) { return span.size > 0; })) {
      rows.push_back(
          {first, static_cast<std::uint32_t>(cells.size() - first), static_cast<std::uint32_t>(line)});
    } else {
      cells.resize(first);
      if (!is_number.empty()) is_number.resize(first);
    }
  }

  void add_row(const Grid& other, const Row& row) {
    for (std::size_t column = 0; column < row.width; ++column)
      add_cell(other.cell(row, column), other.holds_number(row, column));
    end_row(row.line);
  }

  // Keeps the memory.
  void clear() {
    letters.clear();
    cells.clear();
    rows.clear();
    is_number.clear();
  }
};

// A CSV file or a sheet, a batch of rows at a time, so that its text is never in memory at once.
class RowSource {
 public:
  virtual ~RowSource() = default;

  // Fills an empty grid: with more than kRowsSurveyed rows, unless they are the last.
  virtual void read(Grid& batch) = 0;

  std::size_t bytes = 0;  // in all
  std::size_t bytes_read = 0;
  char separator = 0;  // none in a sheet
};

}  // namespace oreflow::tables
