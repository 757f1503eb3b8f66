#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace oreflow::tables {

inline bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }
bool is_ascii(std::string_view text);
// Without white space, no-break spaces and NULs at either end.
std::string_view trimmed(std::string_view text);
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
