#pragma once

#include <filesystem>
#include <oreflow/service.hpp>
#include <string>
#include <vector>

namespace oreflow::output {

// The service "workbook", which writes an xlsx file row by row in constant memory.
class WorkbookWriter : public Service {
 public:
  static constexpr const char* kInterface = "oreflow.workbook_writer/1";

  // Rows past `rows_per_sheet` go on in a new sheet, under the same names.
  virtual void open(const std::filesystem::path& path, const std::vector<std::string>& names,
                    std::size_t rows_per_sheet) = 0;
  virtual void start_row() = 0;
  virtual void set_number(std::size_t column, double number) = 0;
  virtual void set_text(std::size_t column, const std::string& utf8) = 0;
  // From ISO 8601. A date cell has no zone, so the offset is dropped.
  virtual void set_time(std::size_t column, const std::string& text) = 0;
  // Nothing is in the file before this.
  virtual void close() = 0;
};

}  // namespace oreflow::output
