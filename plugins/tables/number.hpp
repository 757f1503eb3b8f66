#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

namespace oreflow::tables {

// What a cell says, as a number.
struct Number {
  // Which decimal mark the spelling shows. "1.234" and "1,234" leave it open.
  enum class Mark : std::uint8_t { none, point, comma, open_point, open_comma };
  enum class Limit : std::uint8_t { none, below, above };

  double value;  // where the mark is open: if it is the point
  Mark mark = Mark::none;
  Limit limit = Limit::none;  // "<0.01" has half the limit as its value, and ">90" the limit
};

// What a number whose mark is open comes to, if the decimal mark is the comma.
double with_decimal_comma(double value, Number::Mark open);

// Allows thousands separators and a per-cent sign, which leaves the number as it is.
std::optional<Number> parse_number(std::string_view text);
// The same, for a cell that is known to be no bare number.
std::optional<Number> parse_decorated_number(std::string_view written);
// Numbers with decimal points and spaces between them, as sink.table writes a vector.
std::optional<std::vector<double>> parse_vector(std::string_view text);

// Blank, or a program's sign for no value, such as n/a and #DIV/0!.
bool is_missing(std::string_view text);
// Also what means no value only among numbers, such as a dash.
bool is_missing_number(std::string_view text);

}  // namespace oreflow::tables
