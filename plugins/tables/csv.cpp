#include "csv.hpp"

#include <map>

#include "csv_splitter.hpp"
#include "text.hpp"
#include "text_file.hpp"

namespace oreflow::tables {
namespace {

constexpr std::size_t kBatchBytes = 128 << 10;  // two, with their cells, stay in the cache
constexpr std::size_t kTrialBytes = 64 << 10;

// How many of the first rows have the commonest number of cells, other than one. Empty cells at a row's
// end may be written or left out.
std::size_t even_rows(std::string_view text, char separator) {
  if (text.find(separator) == std::string_view::npos) return 0;
  Grid grid{.letters = std::string(text)};
  try {
    CsvSplitter(separator).split(grid, 0);
  } catch (const LineError&) {
    // The rows so far count. If this is the separator, the fault will be met again.
  }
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
  if (text.size() > key + 4 && plain(text.substr(key, 4)) == "sep=" &&
      text.find_first_of("\r\n\"", key) > key + 4) {
    const char named = text[key + 4];
    text.erase(0, text.find_first_of("\r\n"));
    return named;
  }
  // Whole lines, and several however long they are.
  std::size_t end = kTrialBytes;
  for (int line = 0; line < 8 && end < text.size(); ++line) end = text.find_first_of("\r\n", end + 1);
  // Commas come last, as decimal commas make even rows too.
  char best = ',';
  std::size_t most = 0;
  for (const char separator : {';', '\t', '|', ','}) {
    if (const std::size_t rows = even_rows(std::string_view(text).substr(0, end), separator); rows > most) {
      most = rows;
      best = separator;
    }
  }
  return best;
}

class CsvRows : public RowSource {
 public:
  CsvRows(const std::string& path, const std::string& encoding, std::vector<std::string>& notes)
      : file_(path, encoding, notes) {
    bytes = file_.size();
    // Enough for a few rows of the widest table, to choose the separator by.
    file_.append_lines(8 * kBatchBytes, unsplit_);
    separator = take_separator(unsplit_);
    splitter_ = CsvSplitter(separator);
  }

  void read(Grid& batch) override {
    batch.letters = unsplit_;
    std::size_t done = splitter_.split(batch, 0);
    while (batch.rows.size() <= kRowsSurveyed && !file_.at_end()) {
      // Ever more, so that an open quotation mark does not have the same text searched again and again.
      file_.append_lines(std::max(kBatchBytes, batch.letters.size() - done), batch.letters);
      done = splitter_.split(batch, done);
    }
    unsplit_ = batch.letters.substr(done);
    if (file_.at_end() && !unsplit_.empty())
      throw LineError(splitter_.line(), "a quotation mark is opened and never closed");
    bytes_read = file_.position();
  }

 private:
  TextFile file_;
  CsvSplitter splitter_{','};
  std::string unsplit_;
};

}  // namespace

std::unique_ptr<RowSource> open_csv(const std::string& path, const std::string& encoding,
                                    std::vector<std::string>& notes) {
  return std::make_unique<CsvRows>(path, encoding, notes);
}

}  // namespace oreflow::tables
