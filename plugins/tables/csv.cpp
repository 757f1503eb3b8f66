#include "csv.hpp"

#include <csv.h>

#include <algorithm>
#include <map>
#include <utility>

#include "text.hpp"

namespace oreflow::tables {
namespace {

constexpr std::size_t kChunkBytes = 256 << 10;

// Cells are written over the text that libcsv has passed, so a file is in memory once.
class Splitter {
 public:
  Splitter(std::string text, char separator) {
    grid_.letters = std::move(text);
    grid_.separator = separator;
    csv_init(&parser_, CSV_REPALL_NL);
    csv_set_delim(&parser_, separator);
    csv_set_blk_size(&parser_, kChunkBytes);
  }
  Splitter(const Splitter&) = delete;
  Splitter& operator=(const Splitter&) = delete;
  ~Splitter() { csv_free(&parser_); }

  Grid split(bool is_whole_file) {
    const std::string_view text = grid_.letters;
    has_quotes_ = text.find('"') != std::string_view::npos;
    grid_.starts.reserve(std::min(text.size() / 2, kMaxCells));  // untouched pages cost nothing
    for (std::size_t start = 0; start < text.size(); start += kChunkBytes) {
      const std::string_view chunk = text.substr(start, kChunkBytes);
      if (csv_parse(&parser_, chunk.data(), chunk.size(), on_cell, on_row, this) != chunk.size())
        throw LineError(line_, csv_strerror(csv_error(&parser_)));
      if (grid_.starts.size() > kMaxCells)
        throw LineError(line_, "a table may have " + std::to_string(kMaxCells) + " cells at most");
    }
    // Strict only now: an inch sign inside a cell is no fault.
    csv_set_opts(&parser_, CSV_STRICT | CSV_STRICT_FINI);
    if (csv_fini(&parser_, on_cell, on_row, this) != 0 && is_whole_file)
      throw LineError(line_, "a quotation mark is opened and never closed");
    return std::move(grid_);
  }

 private:
  static void on_cell(void* letters, std::size_t size, void* splitter) {
    auto& self = *static_cast<Splitter*>(splitter);
    const std::string_view raw(static_cast<const char*>(letters), size);
    if (self.has_quotes_) self.breaks_in_row_ += std::ranges::count(raw, '\n');
    const std::string_view cell = trimmed(raw);
    const std::uint32_t start = self.grid_.starts.back();
    std::ranges::copy(cell, self.grid_.letters.data() + start);
    self.grid_.starts.push_back(start + cell.size());
    self.after_return_ = false;
  }

  static void on_row(int ending, void* splitter) {
    auto& self = *static_cast<Splitter*>(splitter);
    if (std::exchange(self.after_return_, ending == '\r') && ending == '\n') return;
    self.grid_.end_row(self.line_);
    self.line_ += 1 + std::exchange(self.breaks_in_row_, 0);
  }

  csv_parser parser_{};
  Grid grid_;
  std::size_t line_ = 1;
  std::size_t breaks_in_row_ = 0;
  bool has_quotes_ = false;
  bool after_return_ = false;
};

// How many of the first rows have the commonest number of cells, other than one. Empty cells at a row's
// end may be written or left out.
std::size_t even_rows(const std::string& text, char separator) {
  const Grid grid = Splitter(text.substr(0, kChunkBytes), separator).split(false);
  std::map<std::uint32_t, std::size_t> rows_by_width;
  std::size_t most = 0;
  for (const Grid::Row& row : grid.rows) {
    for (std::uint32_t width = row.width; width > 1; --width) {
      most = std::max(most, ++rows_by_width[width]);
      if (!grid.cell(row, width - 1).empty()) break;
    }
  }
  return most;
}

// Blanks a `sep=` line, so that the lines below keep their numbers.
char take_separator(std::string& text) {
  const std::size_t key = text.starts_with('"') ? 1 : 0;
  if (text.size() > key + 4 && plain(text.substr(key, 4)) == "sep=") {
    const char named = text[key + 4];
    text.erase(0, text.find_first_of("\r\n"));
    return named;
  }
  // Commas come last, as decimal commas make even rows too.
  char best = ',';
  std::size_t most = 0;
  for (const char separator : {';', '\t', '|', ','}) {
    if (const std::size_t rows = even_rows(text, separator); rows > most) {
      most = rows;
      best = separator;
    }
  }
  return best;
}

}  // namespace

Grid split_csv(std::string text) {
  const char separator = take_separator(text);
  return Splitter(std::move(text), separator).split(true);
}

}  // namespace oreflow::tables
