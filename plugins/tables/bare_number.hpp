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

// Whether the number's one mark might part thousands instead.
inline bool could_be_thousands(std::string_view text, char mark) {
  constexpr std::size_t kGroup = 3;
  if (text.front() == '-') text.remove_prefix(1);
  return text.size() > kGroup + 1 && text.size() <= 2 * kGroup + 1 &&
         text[text.size() - kGroup - 1] == mark && text.front() != '0' &&
         std::all_of(text.end() - kGroup, text.end(), is_digit);
}

// The part of parse_number that nearly every cell needs: digits, one mark and an exponent. It is inline and
// returns no struct, whose copying would take longer than the parsing.
inline bool parse_bare_number(std::string_view text, double& value, Number::Mark& mark) {
  using Mark = Number::Mark;
  if (text.empty() || text[0] > '9') return false;
  if (read_all(text, value)) {
    const bool may_be_whole =
        !(std::abs(value) < 0x1p53) || value == static_cast<double>(static_cast<long>(value));
    if (may_be_whole && std::ranges::find(text, '.') == text.end())
      mark = Mark::none;
    else
      mark = could_be_thousands(text, '.') ? Mark::open_point : Mark::point;
  } else if (read_all(text, value, ',')) {
    mark = could_be_thousands(text, ',') ? Mark::open_comma : Mark::comma;
    if (mark == Mark::open_comma) value = std::round(value * 1000);
  } else {
    return false;
  }
  return std::isfinite(value);
}

}  // namespace oreflow::tables
