#pragma once

#include "grid.hpp"

namespace oreflow::tables {

// RFC 4180, with any line end and Excel's leniency: a quotation mark counts only at the start of a cell.
// Cells stay where they are in the text. (libcsv copies byte by byte, which alone takes longer than all else
// that reading a table involves.)
class CsvSplitter {
 public:
  explicit CsvSplitter(char separator) : separator_(separator) {}

  // Adds the rows of the grid's letters from `start` on, which must end with a line or the file. Gives where
  // it stopped: at their end, or at a row in which a quotation mark is still open.
  std::size_t split(Grid& grid, std::size_t start);
  // Of the next row.
  std::size_t line() const { return line_; }

 private:
  bool split_row(Grid& grid, std::size_t& start);
  std::size_t line_end(std::size_t from);
  std::size_t cell_end(std::size_t from, std::size_t end_of_line) const;
  std::size_t closing_quote(std::size_t opening, std::size_t cell);

  char separator_;
  std::size_t line_ = 1;
  std::string_view text_;
  std::size_t next_feed_ = 0;
  std::size_t next_return_ = 0;
  std::vector<std::size_t> escaped_cells_;  // of this row
};

}  // namespace oreflow::tables
