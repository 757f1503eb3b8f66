#include "csv_splitter.hpp"

#include "text.hpp"

namespace oreflow::tables {
namespace {

constexpr std::size_t kNone = std::string_view::npos;

void halve_quotes(Grid& grid, Grid::Span& cell) {
  char* const letters = grid.letters.data() + cell.start;
  std::uint32_t kept = 0;
  for (std::size_t at = 0; at < cell.size; at += letters[at] == '"' ? 2 : 1) letters[kept++] = letters[at];
  cell.size = kept;
}

}  // namespace

// Each kind is looked for once, or a file without the other kind would be searched through for each row.
std::size_t CsvSplitter::line_end(std::size_t from) {
  if (next_feed_ < from) next_feed_ = text_.find('\n', from);
  if (next_return_ < from) next_return_ = text_.find('\r', from);
  return std::min({next_feed_, next_return_, text_.size()});
}

std::size_t CsvSplitter::cell_end(std::size_t from, std::size_t end_of_line) const {
  return std::min(std::string_view(text_.data(), end_of_line).find(separator_, from), end_of_line);
}

std::size_t CsvSplitter::closing_quote(std::size_t opening, std::size_t cell) {
  const std::size_t first = text_.find('"', opening + 1);
  std::size_t quote = first;
  while (quote != kNone && text_.substr(quote).starts_with("\"\"")) quote = text_.find('"', quote + 2);
  if (quote != first) escaped_cells_.push_back(cell);
  return quote;
}

[[gnu::flatten]] bool CsvSplitter::split_row(Grid& grid, std::size_t& start) {
  const std::size_t first_cell = grid.cells.size();
  const auto after_break = [&](std::size_t at) { return at + (text_.substr(at, 2) == "\r\n" ? 2 : 1); };
  escaped_cells_.clear();
  std::size_t lines = 1;
  std::size_t end = line_end(start);
  for (std::size_t from = start, stop = 0; from <= end; from = stop + 1) {
    stop = cell_end(from, end);
    std::string_view cell = trimmed({text_.data() + from, stop - from});
    if (cell.starts_with('"')) {
      const std::size_t opening = cell.data() - text_.data();
      const std::size_t closing = closing_quote(opening, grid.cells.size());
      if (closing == kNone) {
        grid.cells.resize(first_cell);
        return false;
      }
      const bool has_breaks = end < closing;
      for (; end < closing; ++lines) end = line_end(after_break(end));
      stop = cell_end(closing, end);
      if (trimmed(text_.substr(closing + 1, stop - closing - 1)).empty()) {
        cell = trimmed(text_.substr(opening + 1, closing - opening - 1));
      } else {
        // A remark such as `"big" bubbles`, or else a stray mark that would swallow rows.
        if (has_breaks) throw LineError(line_, "a quotation mark is opened and not closed in its cell");
        cell = trimmed(text_.substr(opening, stop - opening));
        std::erase(escaped_cells_, grid.cells.size());
      }
    }
    grid.cells.push_back(
        {static_cast<std::uint32_t>(cell.data() - text_.data()), static_cast<std::uint32_t>(cell.size())});
    // Twice, as decimal commas may be tried as the separator.
    if (grid.cells.size() - first_cell > 2 * kMaxColumns + 1)
      throw LineError(line_, "more than " + std::to_string(kMaxColumns) + " columns");
  }
  for (const std::size_t cell : escaped_cells_) halve_quotes(grid, grid.cells[cell]);
  grid.end_row(line_);
  line_ += lines;
  start = std::min(after_break(end), text_.size());
  return true;
}

std::size_t CsvSplitter::split(Grid& grid, std::size_t start) {
  text_ = grid.letters;
  next_feed_ = text_.find('\n', start);
  next_return_ = text_.find('\r', start);
  while (start < text_.size() && split_row(grid, start)) {
  }
  return start;
}

}  // namespace oreflow::tables
