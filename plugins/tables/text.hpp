#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace oreflow::tables {

inline bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }
bool is_ascii(std::string_view text);
// Without white space, no-break spaces and NULs at either end.
inline std::string_view trimmed(std::string_view text) {
  const auto is_space = [](unsigned char letter) { return letter <= ' '; };
  const auto is_no_break = [&](std::size_t at) { return text[at] == '\xC2' && text[at + 1] == '\xA0'; };
  while (!text.empty() && (is_space(text.front()) || (text.size() > 1 && is_no_break(0))))
    text.remove_prefix(is_space(text.front()) ? 1 : 2);
  while (!text.empty() && (is_space(text.back()) || (text.size() > 1 && is_no_break(text.size() - 2))))
    text.remove_suffix(is_space(text.back()) ? 1 : 2);
  return text;
}
// Whether `word` is in a list of the form " one two three ".
bool is_one_of(std::string_view word, std::string_view list);
// Shortened and in quotes, for a message.
std::string quoted(std::string_view text);

// A file's bytes as UTF-8 without a byte-order mark. `encoding` applies where they are not Unicode.
std::string decoded(std::string bytes, const std::string& encoding, std::vector<std::string>& notes);
// Unicode's NFC, in which equal words have equal bytes.
std::string composed(std::string_view text);
// In lower case, with full-width digits, no-break spaces and the like made plain (NFKC).
std::string plain(std::string_view text);

bool is_unit(std::string_view text);
// "Ash content (%)" gives "ash_content".
std::string column_name(std::string_view header);

}  // namespace oreflow::tables
