#pragma once

#include <string>
#include <string_view>

namespace oreflow::tables {

inline bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }
bool is_utf8(std::string_view text);

// Without white space, NULs, no-break and zero-width spaces and byte-order marks at either end.
std::string_view without_spaces(std::string_view text);
inline std::string_view trimmed(std::string_view text) {
  const auto is_visible = [](char letter) { return static_cast<signed char>(letter) > ' '; };
  return text.empty() || (is_visible(text.front()) && is_visible(text.back())) ? text : without_spaces(text);
}
// Whether `word` is in a list of the form " one two three ".
bool is_one_of(std::string_view word, std::string_view list);
// Whether any word of a column's name is.
bool has_word(std::string_view name, std::string_view list);
// Laboratory systems write ="007", so that Excel keeps the zeros.
inline std::string_view without_formula(std::string_view cell) {
  const bool is_wrapped = cell.starts_with("=\"") && cell.find('"', 2) == cell.size() - 1;
  return is_wrapped ? cell.substr(2, cell.size() - 3) : cell;
}
// Shortened and in quotes, for a message.
std::string quoted(std::string_view text);

// Unicode's NFC, in which equal words have equal bytes.
std::string composed(std::string_view text);
// In lower case, with full-width digits, no-break spaces and the like made plain (NFKC).
std::string plain(std::string_view text);

bool is_unit(std::string_view text);
// "Ash content (%)" gives "ash_content".
std::string column_name(std::string_view header);

}  // namespace oreflow::tables
