#include "number.hpp"

#include <fast_float/fast_float.h>

#include <algorithm>
#include <cmath>

#include "text.hpp"

namespace oreflow::tables {
namespace {

using Mark = Number::Mark;
constexpr std::size_t kLongestNumber = 64;
constexpr std::size_t kGroup = 3;

bool read_all(std::string_view text, double& value, char mark = '.') {
  const fast_float::parse_options options(fast_float::chars_format::general, mark);
  const auto [end, error] = fast_float::from_chars_advanced(text.begin(), text.end(), value, options);
  return error == std::errc() && end == text.end();
}

// Whether the number's one mark might part thousands instead.
bool could_be_thousands(std::string_view text, char mark) {
  if (text.front() == '-') text.remove_prefix(1);
  return text.size() > kGroup + 1 && text.size() <= 2 * kGroup + 1 &&
         text[text.size() - kGroup - 1] == mark && text.front() != '0' &&
         std::all_of(text.end() - kGroup, text.end(), is_digit);
}

std::optional<Number> parse_ungrouped(std::string_view text) {
  for (const char mark : {'.', ','}) {
    double value = 0;
    if (!read_all(text, value, mark) || !std::isfinite(value)) continue;
    if (could_be_thousands(text, mark)) {
      const double thousands = std::round(value * 1000);
      return mark == '.' ? Number{value, thousands, Mark::either} : Number{thousands, value, Mark::either};
    }
    if (std::ranges::find(text, mark) == text.end()) return Number{value, value};
    return Number{value, value, mark == '.' ? Mark::point : Mark::comma};
  }
  return std::nullopt;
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

[[gnu::noinline]] std::optional<Number> parse_decorated(std::string_view written) {
  std::string letters = plain(written);
  for (const auto& [from, to] : {std::pair{"−", "-"}, {"’", "'"}, {"≤", "<"}, {"≥", ">"}})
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
  if (limit == Number::Limit::below) {
    number->value /= 2;
    number->comma_value /= 2;
  }
  return number;
}

}  // namespace

// Flattened, as it runs for every cell.
[[gnu::flatten]] std::optional<Number> parse_number(std::string_view text) {
  if (text.empty() || text.size() > kLongestNumber || (text[0] >= 'A' && text[0] <= 'z')) return std::nullopt;
  std::optional<Number> number = parse_ungrouped(text);
  if (!number) number = parse_decorated(text);
  return number;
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
  constexpr std::string_view kSigns =
      " n/a nan null #n/a #na #nv #div/0! #value! #ref! #num! #name? #null! #spill! #calc! ";
  return text.empty() ||
         ((text[0] == '#' || text[0] == 'n' || text[0] == 'N') && is_one_of(plain(text), kSigns));
}

bool is_missing_number(std::string_view text) {
  constexpr std::string_view kSigns =
      " - -- --- – — . ? na n.a. n.a nd n.d. n/d ns n/s nat none nil inf -inf +inf infinity -infinity -nan "
      "pending lost missing ";
  return is_missing(text) || (text.size() < 10 && is_one_of(plain(text), kSigns));
}

}  // namespace oreflow::tables
