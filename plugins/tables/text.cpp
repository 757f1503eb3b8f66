#include "text.hpp"

#include <algorithm>
#include <boost/locale/conversion.hpp>
#include <boost/locale/encoding.hpp>
#include <boost/locale/generator.hpp>
#include <cstring>

namespace oreflow::tables {
namespace {

namespace bl = boost::locale;

const std::locale& unicode() {
  static const std::locale kLocale = bl::generator()("en_US.UTF-8");
  return kLocale;
}

bool is_utf8(std::string_view text) {
  for (const char* next = text.begin(); next != text.end();)
    if (!bl::utf::is_valid_codepoint(bl::utf::utf_traits<char>::decode(next, text.end()))) return false;
  return true;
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

bool is_ascii(std::string_view text) {
  std::uint64_t bits = 0;
  for (std::uint64_t word = 0; text.size() >= sizeof word; text.remove_prefix(sizeof word)) {
    std::memcpy(&word, text.data(), sizeof word);
    bits |= word;
  }
  for (const unsigned char letter : text) bits |= letter;
  return (bits & 0x8080808080808080) == 0;
}

bool is_one_of(std::string_view word, std::string_view list) {
  return word.find(' ') == std::string_view::npos &&
         list.find(' ' + std::string(word) + ' ') != std::string_view::npos;
}

std::string quoted(std::string_view text) {
  constexpr std::size_t kLongest = 60;
  std::string shown = bl::conv::utf_to_utf<char>(std::string(text.substr(0, kLongest)));
  std::ranges::replace_if(
      shown, [](unsigned char letter) { return letter < ' '; }, ' ');
  return "'" + shown + (text.size() > kLongest ? "...'" : "'");
}

std::string decoded(std::string bytes, const std::string& encoding, std::vector<std::string>& notes) {
  std::string from;
  if (bytes.starts_with("\xFF\xFE") || bytes.starts_with("\xFE\xFF")) {
    from = bytes[0] == '\xFF' ? "UTF-16LE" : "UTF-16BE";
  } else if (!is_ascii(bytes) && !is_utf8(bytes)) {
    from = encoding.empty() ? "windows-1252" : encoding;
    if (encoding.empty()) notes.push_back("not UTF-8, so read as " + from + " (set encoding for another)");
  }
  try {
    if (!from.empty()) bytes = bl::conv::to_utf<char>(bytes, from, bl::conv::stop);
  } catch (const bl::conv::conversion_error&) {
    throw std::runtime_error("not text in " + from + ": save it as CSV in UTF-8, or set encoding");
  }
  if (constexpr std::string_view kMark = "\ufeff"; bytes.starts_with(kMark)) bytes.erase(0, kMark.size());
  return bytes;
}

std::string composed(std::string_view text) {
  return is_ascii(text) ? std::string(text) : bl::normalize(std::string(text), bl::norm_nfc, unicode());
}

std::string plain(std::string_view text) {
  std::string result(text);
  if (!is_ascii(text)) return bl::to_lower(bl::normalize(result, bl::norm_nfkc, unicode()), unicode());
  for (char& letter : result)
    if (letter >= 'A' && letter <= 'Z') letter += 'a' - 'A';
  return result;
}

bool is_unit(std::string_view text) {
  return is_one_of(plain(text), " % wt% wt.% percent ppm ppb g/t kg/t g/l mg/l t/h m3/h l/min mm/s cm/s °c ");
}

std::string column_name(std::string_view header) {
  const std::string whole = plain(header);
  std::string text(trimmed(without_brackets(whole)));
  if (const std::size_t space = text.find_last_of(" \n");
      space != std::string::npos && is_unit(text.substr(space + 1)))
    text.resize(space);
  const std::string name = words_of(text);
  return name.empty() ? words_of(whole) : name;
}

}  // namespace oreflow::tables
