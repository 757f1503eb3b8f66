#include "workbook_table.hpp"

#include <algorithm>
#include <oreflow/errors.hpp>

#include "output/output_file.hpp"
#include "output/workbook_writer.hpp"
#include "text_format.hpp"

namespace oreflow::sinks {
namespace {

using output::OutputFile;

constexpr std::size_t kRowsPerSheet = (1 << 20) - 1;  // Excel's, less the names

class WorkbookTable : public RowWriter {
 public:
  WorkbookTable(const std::string& path, std::vector<std::string> names, Host& host)
      : path_(path),
        host_(host),
        time_column_(std::ranges::find(names, "time") - names.begin()),
        file_(path, OutputFile::Mode::replace),
        book_(host.service<output::WorkbookWriter>("workbook")) {
    if (!book_) output::fail(path_, "the plugin 'workbooks' is not installed");
    if (file_.is_stream()) output::fail(path_, "a workbook must be an ordinary file");
    for (std::string& name : names) name = valid_utf8(name);
    fatal_on_error([&] { book_->open(file_.written_path(), names, kRowsPerSheet); });
  }

  void write(Row row, bool measured) override {
    if (rows_++ == kRowsPerSheet)
      host_.log(LogLevel::warning, path_ + ": the first sheet is full, and the rows go on in the next");
    fatal_on_error([&] {
      book_->start_row();
      for (std::size_t column = 0; column < row.size(); ++column) write_cell(column, *row[column]);
    });
    has_measurements_ |= measured;
  }

  void finish(bool succeeded) override {
    if (succeeded) {
      fatal_on_error([&] { book_->close(); });
      return file_.commit();
    }
    if (!has_measurements_) return;
    try {
      book_->close();
      host_.log(LogLevel::warning, "the rows so far are kept in " + file_.keep_as("partial").string());
    } catch (const std::exception&) {
      host_.log(LogLevel::warning, "the rows so far could not be kept: " + current_error());
    }
  }

 private:
  template <class Step>
  void fatal_on_error(Step step) {
    try {
      step();
    } catch (const std::exception&) {
      output::fail(path_, current_error());
    }
  }

  void write_cell(std::size_t column, const Cell& cell) {
    if (const auto number = cell.number()) {
      book_->set_number(column, *number);
    } else if (const auto* numbers = cell.vector()) {
      std::string text;
      append_numbers(*numbers, ' ', "nan", text);
      book_->set_text(column, text);
    } else if (cell.text() != nullptr && column == time_column_) {
      book_->set_time(column, *cell.text());
    } else if (cell.text() != nullptr) {
      book_->set_text(column, valid_utf8(*cell.text()));
    }
  }

  std::string path_;
  Host& host_;
  std::size_t time_column_;
  OutputFile file_;
  std::unique_ptr<output::WorkbookWriter> book_;
  std::size_t rows_ = 0;
  bool has_measurements_ = false;
};

}  // namespace

std::unique_ptr<RowWriter> open_workbook_table(const std::string& path, const std::vector<std::string>& names,
                                               Host& host) {
  return std::make_unique<WorkbookTable>(path, names, host);
}

}  // namespace oreflow::sinks
