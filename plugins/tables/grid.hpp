#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace oreflow::tables {

inline constexpr std::size_t kMaxCells = 100'000'000;
inline constexpr std::size_t kMaxColumns = 16384;

// A fault at one line of the file. The reader adds the file's name.
struct LineError : std::runtime_error {
  LineError(std::size_t line, const std::string& cause)
      : std::runtime_error("line " + std::to_string(line) + ": " + cause) {}
};

// The trimmed cells of a CSV file or a sheet, before anything is known of their meaning.
struct Grid {
  struct Row {
    std::uint32_t first_cell;
    std::uint32_t width;
    std::uint32_t line;  // from 1
  };

  std::string letters;                   // of all cells, end to end
  std::vector<std::uint32_t> starts{0};  // of each cell in `letters`, and the end of the last
  std::vector<Row> rows;                 // empty ones are left out
  char separator = 0;                    // none in a sheet
  // By cell of a sheet: whether it is stored as a number, and so has a decimal point in any country.
  std::vector<bool> is_number;

  std::string_view cell(const Row& row, std::size_t column) const {
    if (column >= row.width) return {};
    const std::size_t position = row.first_cell + column;
    return {letters.data() + starts[position], starts[position + 1] - starts[position]};
  }
  bool holds_number(const Row& row, std::size_t column) const {
    return !is_number.empty() && column < row.width && is_number[row.first_cell + column];
  }

  void add_cell(std::string_view text, bool number = false) {
    letters += text;
    starts.push_back(letters.size());
    is_number.push_back(number);
  }

  // Makes a row of the cells added since the last call.
  void end_row(std::size_t line) {
    const std::uint32_t first = rows.empty() ? 0 : rows.back().first_cell + rows.back().width;
    const std::uint32_t width = starts.size() - 1 - first;
    if (starts[first] != starts.back()) {
      rows.push_back({first, width, static_cast<std::uint32_t>(line)});
    } else {
      starts.resize(first + 1);
      if (!is_number.empty()) is_number.resize(first);
    }
  }
};

}  // namespace oreflow::tables
