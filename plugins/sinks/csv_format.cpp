#include <algorithm>

#include "text_format.hpp"

namespace oreflow::sinks {
namespace {

// RFC 4180. An apostrophe keeps a spreadsheet from running the text as a formula.
void append_text(const std::string& value, std::string& text) {
  const auto needs_quotes = [](char letter) {
    return letter == ',' || letter == ';' || letter == '"' || letter == '\t' || letter == '\r' ||
           letter == '\n';
  };
  const bool quoted = std::ranges::any_of(value, needs_quotes);
  if (quoted) text += '"';
  // LibreOffice can be told to drop spaces first.
  if (const std::size_t first = value.find_first_not_of(" \n");
      first != std::string::npos && std::string_view("=+-@\t\r").find(value[first]) != std::string_view::npos)
    text += '\'';
  if (!quoted) {
    text += valid_utf8(value);
    return;
  }
  for (const char letter : valid_utf8(value)) text.append(letter == '"' ? 2 : 1, letter);
  text += '"';
}

class Csv : public TextFormat {
 public:
  explicit Csv(const std::vector<std::string>& names) {
    for (const std::string& name : names) {
      append_text(name, header_);
      header_ += ',';
    }
    header_.back() = '\n';
  }

  std::string header() const override { return header_; }
  std::string signature() const override { return header_; }
  std::string ending_for(std::string_view torn_line) const override {
    return std::ranges::count(torn_line, '"') % 2 == 0 ? "\n" : "\"\n";
  }

  void append(Row row, std::string& text) const override {
    for (const Cell* cell : row) {
      if (const auto number = cell->number()) append_number(*number, text);
      if (const auto* words = cell->text()) append_text(*words, text);
      if (const auto* numbers = cell->vector()) append_numbers(*numbers, ' ', "nan", text);
      text += ',';
    }
    text.back() = '\n';
  }

 private:
  std::string header_;
};

}  // namespace

std::unique_ptr<TextFormat> csv_format(const std::vector<std::string>& names) {
  return std::make_unique<Csv>(names);
}

}  // namespace oreflow::sinks
