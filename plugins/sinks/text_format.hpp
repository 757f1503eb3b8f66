#pragma once

#include <memory>

#include "row_writer.hpp"

namespace oreflow::sinks {

// How a table is spelt, at one line a row.
class TextFormat {
 public:
  virtual ~TextFormat() = default;

  virtual std::string header() const = 0;
  virtual void append(Row row, std::string& text) const = 0;
  // How a file must begin for these rows to belong in it.
  virtual std::string signature() const = 0;
  // What ends a torn line, so that it cannot swallow the next.
  virtual std::string ending_for(std::string_view torn_line) const = 0;
};

std::unique_ptr<TextFormat> csv_format(const std::vector<std::string>& names);
std::unique_ptr<TextFormat> json_lines_format(const std::vector<std::string>& names);

// In both, bytes that are not UTF-8 become U+FFFD: one such file name would stop most readers.
std::string json_string(const std::string& value);
std::string valid_utf8(const std::string& value);

// Whole numbers in full and without a point, others to ten significant digits.
void append_number(double number, std::string& text);
void append_numbers(const std::vector<double>& numbers, char separator, std::string_view unknown,
                    std::string& text);

}  // namespace oreflow::sinks
