#pragma once

#include <fast_float/fast_float.h>

#include <algorithm>
#include <cmath>

#include "number.hpp"
#include "text.hpp"

namespace oreflow::tables {

inline bool read_all(std::string_view text, double& value, char mark = '.') {
  const fast_float::parse_options options(fast_float::chars_format::general, mark);
  const auto [end, error] = fast_float::from_chars_advanced(text.begin(), text.end(), value, options);
  return error == std::errc() && end == text.end();
}

// The part of parse_number that nearly every cell needs: digits, one mark and an exponent. It is inline and
// returns no struct, whose copying would take longer than the parsing.
inline bool parse_bare_number(std::string_view text, double& value, Number::Mark& mark) {
  using Mark = Number::Mark;
  constexpr std::ptrdiff_t kGroup = 3;
  constexpr std::ptrdiff_t kExactDigits = 15;
  if (text.empty() || text[0] > '9') return false;
  const char* const first = text.begin() + (text[0] == '-' ? 1 : 0);
  const char* next = first;
  std::uint64_t whole = 0;
  for (; next != text.end() && is_digit(*next); ++next) whole = whole * 10 + (*next - '0');
  mark = Mark::none;
  if (next == text.end() && next != first && next - first <= kExactDigits) {
    const auto size = static_cast<double>(static_cast<std::int64_t>(whole));
    value = text[0] == '-' ? -size : size;
    return true;
  }
  const char letter = next == text.end() ? '\0' : *next;
  if (!read_all(text, value, letter == ',' ? ',' : '.')) return false;
  if (!std::isfinite(value)) return false;
  if (letter != '.' && letter != ',') return true;
  // Whether the mark might part thousands instead.
  const bool is_open = text.end() - next == kGroup + 1 && next != first && next - first <= kGroup &&
                       *first != '0' && std::all_of(next + 1, text.end(), is_digit);
  if (letter == '.') {
    mark = is_open ? Mark::open_point : Mark::point;
  } else {
    mark = is_open ? Mark::open_comma : Mark::comma;
    if (is_open) value = std::round(value * 1000);
  }
  return true;
}

}  // namespace oreflow::tables
