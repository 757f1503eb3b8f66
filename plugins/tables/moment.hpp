#pragma once

#include <optional>
#include <string_view>

namespace oreflow::tables {

// A date, a time of day or both, as a cell spells it. Nothing says yet that it exists.
struct Moment {
  bool has_date = false;
  int year = 0;
  int month = 0;
  int day = 0;
  // In 03/04/2026, `day` holds the first number and `month` the second, which may be the wrong way round.
  bool order_is_open = false;
  bool dotted = false;             // as in 03.04.2026
  std::optional<double> clock_s;   // since midnight
  std::optional<double> offset_s;  // ahead of UTC
};

std::optional<Moment> parse_moment(std::string_view text);

}  // namespace oreflow::tables
