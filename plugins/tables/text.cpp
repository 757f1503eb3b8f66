#include "text.hpp"

#include <unicode/casemap.h>
#include <unicode/normalizer2.h>
#include <unicode/ustring.h>

#include <algorithm>
#include <boost/locale/encoding_utf.hpp>
#include <cstring>

namespace oreflow::tables {
namespace {

bool is_ascii(std::string_view text) {
  std::uint64_t bits = 0;
  for (std::uint64_t word = 0; text.size() >= sizeof word; text.remove_prefix(sizeof word)) {
    std::memcpy(&word, text.data(), sizeof word);
    bits |= word;
  }
  for (const unsigned char letter : text) bits |= letter;
  return (bits & 0x8080808080808080) == 0;
}

std::string normalized(std::string_view text, const icu::Normalizer2* (*form)(UErrorCode&)) {
  UErrorCode status = U_ZERO_ERROR;
  std::string result;
  icu::StringByteSink sink(&result);
  form(status)->normalizeUTF8(0, text, sink, nullptr, status);
  return result;
}

// Brackets hold a unit, unless it is a position, as in "bins[3]".
std::string without_brackets(std::string text) {
  for (std::size_t open = 0; (open = text.find_first_of("([", open)) != std::string::npos; ++open) {
    const std::size_t close = text.find(text[open] == '(' ? ')' : ']', open);
    if (close != std::string::npos && text.find_first_not_of("0123456789", open + 1) != close)
      text.replace(open, close - open + 1, " ");
  }
  return text;
}

std::string words_of(std::string_view text) {
  std::string name;
  for (const unsigned char letter : text) {
    if (letter >= 0x80 || std::isalnum(letter) != 0)
      name += static_cast<char>(letter);
    else if (!name.empty() && name.back() != '_')
      name += '_';
  }
  if (name.ends_with('_')) name.pop_back();
  return name;
}

}  // namespace

bool is_utf8(std::string_view text) {
  UErrorCode status = U_ZERO_ERROR;
  if (!is_ascii(text)) u_strFromUTF8(nullptr, 0, nullptr, text.data(), std::ssize(text), &status);
  return status != U_INVALID_CHAR_FOUND;
}

std::string_view without_spaces(std::string_view text) {
  const auto is_space = [](unsigned char letter) { return letter <= ' '; };
  for (std::size_t before = 0; before != text.size();) {
    while (!text.empty() && is_space(text.front())) text.remove_prefix(1);
    while (!text.empty() && is_space(text.back())) text.remove_suffix(1);
    before = text.size();
    for (const std::string_view space : {"\u00A0", "\u200B", "\u3000", "\uFEFF"}) {
      if (text.starts_with(space)) text.remove_prefix(space.size());
      if (text.ends_with(space)) text.remove_suffix(space.size());
    }
  }
  return text;
}

bool is_one_of(std::string_view word, std::string_view list) {
  if (word.empty() || word.size() > list.size()) return false;
  for (std::size_t at = 0; (at = list.find(word, at + 1)) < list.size() - word.size();)
    if (list[at - 1] == ' ' && list[at + word.size()] == ' ') return word.find(' ') == std::string_view::npos;
  return false;
}

bool has_word(std::string_view name, std::string_view list) {
  for (std::size_t start = 0, end = 0; end != std::string_view::npos; start = end + 1) {
    end = name.find('_', start);
    if (is_one_of(name.substr(start, end - start), list)) return true;
  }
  return false;
}

std::string quoted(std::string_view text) {
  constexpr std::size_t kLongest = 60;
  std::string shown = boost::locale::conv::utf_to_utf<char>(std::string(text.substr(0, kLongest)));
  std::ranges::replace_if(
      shown, [](unsigned char letter) { return letter < ' '; }, ' ');
  return "'" + shown + (text.size() > kLongest ? "...'" : "'");
}

std::string composed(std::string_view text) {
  return is_ascii(text) ? std::string(text) : normalized(text, icu::Normalizer2::getNFCInstance);
}

std::string plain(std::string_view text) {
  std::string result;
  if (is_ascii(text)) {
    result = text;
    for (char& letter : result)
      if (letter >= 'A' && letter <= 'Z') letter += 'a' - 'A';
  } else {
    UErrorCode status = U_ZERO_ERROR;
    icu::StringByteSink sink(&result);
    icu::CaseMap::utf8ToLower("", 0, normalized(text, icu::Normalizer2::getNFKCInstance), sink, nullptr,
                              status);
  }
  return result;
}

bool is_unit(std::string_view text) {
  return is_one_of(plain(text), " % wt% wt.% percent ppm ppb g/t kg/t g/l mg/l t/h m3/h l/min mm/s cm/s °c ");
}

std::string column_name(std::string_view header) {
  constexpr std::size_t kLongest = 1000;
  const std::string whole =
      plain(boost::locale::conv::utf_to_utf<char>(std::string(header.substr(0, kLongest))));
  std::string text(trimmed(without_brackets(whole)));
  if (const std::size_t space = text.find_last_of(" \n");
      space != std::string::npos && is_unit(text.substr(space + 1)))
    text.resize(space);
  const std::string name = words_of(text);
  return name.empty() ? words_of(whole) : name;
}

}  // namespace oreflow::tables
