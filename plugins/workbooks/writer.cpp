#include <xlsxwriter.h>

#include <cstdio>
#include <stdexcept>
#include <utility>

#include "output/workbook_writer.hpp"

namespace oreflow::workbooks {
namespace {

constexpr double kTimeWidth = 24;

void check(lxw_error error) {
  if (error != LXW_NO_ERROR) throw std::runtime_error(lxw_strerror(error));
}

// The library spells control characters as _xHHHH_, but not all that XML forbids, nor text that looks so.
std::string escaped(std::string text) {
  using namespace std::string_view_literals;
  for (auto at = text.find("_x"); at != std::string::npos; at = text.find("_x", at + 1))
    if (at + 6 < text.size() && text[at + 6] == '_' &&
        text.find_first_not_of("0123456789abcdefABCDEF", at + 2) == at + 6)
      text.insert(std::exchange(at, at + 6), "_x005F");
  for (const auto& [letter, escape] :
       {std::pair{"\0"sv, "_x0000_"}, {"\uFFFE"sv, "_xFFFE_"}, {"\uFFFF"sv, "_xFFFF_"}})
    for (auto at = text.find(letter); at != std::string::npos; at = text.find(letter, at))
      text.replace(at, letter.size(), escape);
  return text;
}

class Writer : public output::WorkbookWriter {
 public:
  ~Writer() override {
    if (book_ != nullptr) lxw_workbook_free(book_);
  }

  void open(const std::filesystem::path& path, const std::vector<std::string>& names,
            std::size_t rows_per_sheet) override {
    names_ = names;
    rows_per_sheet_ = rows_per_sheet;
    // Rows wait beside the file, as /tmp may be memory.
    std::string folder = std::filesystem::absolute(path).parent_path();
    lxw_workbook_options options{
        .constant_memory = LXW_TRUE, .tmpdir = folder.data(), .use_zip64 = LXW_FALSE};
    book_ = workbook_new_opt(path.c_str(), &options);
    if (book_ == nullptr) check(LXW_ERROR_MEMORY_MALLOC_FAILED);
    // A fixed date, so that the same rows give the same bytes.
    lxw_doc_properties properties{.created = 946684800};
    check(workbook_set_properties(book_, &properties));
    format_set_bold(heading_ = workbook_add_format(book_));
    format_set_num_format(time_ = workbook_add_format(book_), "yyyy-mm-dd hh:mm:ss.000");
    add_sheet();
  }

  void start_row() override {
    check_waiting_rows();
    if (row_ == rows_per_sheet_) add_sheet();
    ++row_;
  }

  void set_number(std::size_t column, double number) override {
    check(worksheet_write_number(sheet_, row_, column, number, nullptr));
  }

  void set_text(std::size_t column, const std::string& utf8) override {
    if (lxw_utf8_strlen(utf8.c_str()) > kMaxLetters)
      throw std::runtime_error("'" + names_[column] +
                               "' is longer than a cell's 32,767 letters: write CSV instead");
    check(worksheet_write_string(sheet_, row_, column, escaped(utf8).c_str(), nullptr));
  }

  void set_time(std::size_t column, const std::string& text) override {
    lxw_datetime time{};
    int whole_s = 0;
    int milliseconds = 0;
    if (std::sscanf(text.c_str(), "%d-%d-%dT%d:%d:%d.%3d", &time.year, &time.month, &time.day, &time.hour,
                    &time.min, &whole_s, &milliseconds) != 7 ||
        time.year < 1901)
      return set_text(column, text);
    time.sec = whole_s + milliseconds / 1000.0;
    if (row_ == 1) check(worksheet_set_column(sheet_, column, column, kTimeWidth, nullptr));
    check(worksheet_write_datetime(sheet_, row_, column, &time, time_));
  }

  void close() override {
    std::fflush(sheet_->optimize_tmpfile);
    check_waiting_rows();
    check(workbook_close(std::exchange(book_, nullptr)));
  }

 private:
  static constexpr std::size_t kMaxLetters = 32767;

  void add_sheet() {
    sheet_ = workbook_add_worksheet(book_, nullptr);
    if (sheet_ == nullptr) check(LXW_ERROR_CREATING_TMPFILE);
    row_ = 0;
    worksheet_freeze_panes(sheet_, 1, 0);
    for (std::size_t column = 0; column < names_.size(); ++column)
      check(worksheet_write_string(sheet_, 0, column, escaped(names_[column]).c_str(), heading_));
  }

  // The library does not look.
  void check_waiting_rows() const {
    if (std::ferror(sheet_->optimize_tmpfile) != 0) throw std::runtime_error("the disk is full or failing");
  }

  std::vector<std::string> names_;
  std::size_t rows_per_sheet_ = 0;
  lxw_workbook* book_ = nullptr;
  lxw_worksheet* sheet_ = nullptr;
  lxw_format* heading_ = nullptr;
  lxw_format* time_ = nullptr;
  lxw_row_t row_ = 0;
};

OREFLOW_SERVICE(Writer, "workbook", "Writes xlsx workbooks");

}  // namespace
}  // namespace oreflow::workbooks
