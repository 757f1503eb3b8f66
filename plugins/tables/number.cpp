#include "number.hpp"

#include <unordered_map>

#include "bare_number.hpp"

namespace oreflow::tables {
namespace {

using Mark = Number::Mark;
constexpr std::size_t kLongestNumber = 64;
constexpr std::size_t kGroup = 3;

std::optional<Number> parse_ungrouped(std::string_view text) {
  Number number{};
  return parse_bare_number(text, number.value, number.mark) ? std::optional(number) : std::nullopt;
}

std::optional<Number> parse_grouped(std::string text) {
  const std::size_t first = text.starts_with('-') ? 1 : 0;
  std::size_t next = text.find_first_of("., '");
  if (next == std::string::npos || next == first || next > first + kGroup || text[first] == '0')
    return std::nullopt;
  const char separator = text[next];
  for (; next < text.size() && text[next] == separator; next += kGroup) {
    text.erase(next, 1);
    if (std::min(text.find_first_not_of("0123456789", next), text.size()) != next + kGroup)
      return std::nullopt;
  }
  auto number = parse_ungrouped(text);
  if (number && number->mark == Mark::none && (separator == '.' || separator == ','))
    number->mark = separator == ',' ? Mark::point : Mark::comma;
  return number;
}

void replace_all(std::string& text, std::string_view from, std::string_view to) {
  for (std::size_t at = 0; (at = text.find(from, at)) != std::string::npos;)
    text.replace(at, from.size(), to);
}

// Spares words, dates and times the slow way. The last are the first bytes of most scripts' letters.
bool rules_out_number(unsigned char letter) {
  return letter == ':' || letter == '/' || (letter >= 'A' && letter <= 'z' && (letter | ' ') != 'e') ||
         (letter >= 0xC3 && letter <= 0xE1) || (letter >= 0xE4 && letter <= 0xEE);
}

// By sign, whether it means no value among texts too.
const std::unordered_map<std::string_view, bool>& signs_of_missing() {
  static const auto kSigns = [] {
    std::unordered_map<std::string_view, bool> signs;
    for (const char* sign : {"n/a", "nan", "null", "#n/a", "#na", "#nv", "#div/0!", "#value!", "#ref!",
                             "#num!", "#name?", "#null!", "#spill!", "#calc!"})
      signs[sign] = true;
    for (const char* sign :
         {"-",    "--",   "---",      "–",         "—",    ".",       "?",    "/",      "na",  "n.a.",
          "n.a",  "nd",   "n.d.",     "n/d",       "ns",   "n/s",     "nat",  "none",   "nil", "inf",
          "-inf", "+inf", "infinity", "-infinity", "-nan", "pending", "lost", "missing"})
      signs[sign] = false;
    return signs;
  }();
  return kSigns;
}

std::optional<bool> sign_of_missing(std::string_view text) {
  constexpr std::size_t kLongestSign = 9;
  if (text.empty()) return true;
  if (text.size() > kLongestSign || is_digit(text.back())) return std::nullopt;
  const auto found = signs_of_missing().find(plain(text));
  return found == signs_of_missing().end() ? std::nullopt : std::optional(found->second);
}

}  // namespace

std::optional<Number> parse_decorated_number(std::string_view written) {
  if (written.empty() || written.size() > kLongestNumber || std::ranges::any_of(written, rules_out_number))
    return std::nullopt;
  std::string letters = plain(without_formula(written));
  if (letters.find('\xE2') != std::string::npos)
    for (const auto& [from, to] : {std::pair{"−", "-"}, {"–", "-"}, {"’", "'"}, {"≤", "<"}, {"≥", ">"}})
      replace_all(letters, from, to);
  std::string_view text = letters;
  auto limit = Number::Limit::none;
  if (text.starts_with('<')) limit = Number::Limit::below;
  if (text.starts_with('>')) limit = Number::Limit::above;
  text.remove_prefix(std::min(text.find_first_not_of("<>=+' "), text.size()));
  if (text.ends_with('%')) text = trimmed(text.substr(0, text.size() - 1));

  auto number = parse_ungrouped(text);
  if (!number) number = parse_grouped(std::string(text));
  if (!number) return std::nullopt;
  number->limit = limit;
  if (limit == Number::Limit::below) number->value /= 2;
  return number;
}

double with_decimal_comma(double value, Mark open) {
  // Half a limit may end in .5.
  return open == Mark::open_point ? std::round(value * 2000) / 2 : value / 1000;
}

std::optional<Number> parse_number(std::string_view text) {
  const std::optional<Number> number = parse_ungrouped(text);
  return number ? number : parse_decorated_number(text);
}

std::optional<std::vector<double>> parse_vector(std::string_view text) {
  std::vector<double> numbers;
  while (!text.empty()) {
    const std::string_view word = text.substr(0, text.find(' '));
    if (!read_all(word, numbers.emplace_back())) return std::nullopt;
    text = trimmed(text.substr(word.size()));
  }
  return numbers;
}

bool is_missing(std::string_view text) {
  return text.empty() ||
         ((text[0] == '#' || text[0] == 'n' || text[0] == 'N') && sign_of_missing(text).value_or(false));
}

bool is_missing_number(std::string_view text) { return sign_of_missing(text).has_value(); }

}  // namespace oreflow::tables
