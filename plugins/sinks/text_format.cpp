#include "text_format.hpp"

#include <array>
#include <charconv>
#include <cmath>
#include <nlohmann/json.hpp>

namespace oreflow::sinks {

std::string json_string(const std::string& value) {
  return nlohmann::json(value).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

std::string valid_utf8(const std::string& value) {
  if (std::ranges::all_of(value, [](unsigned char byte) { return byte < 0x80; })) return value;
  return nlohmann::json::parse(json_string(value)).get<std::string>();
}

void append_number(double number, std::string& text) {
  constexpr int kDigits = 10;
  std::array<char, 32> digits{};
  const bool whole = std::abs(number) <= 0x1p53 && number == std::trunc(number);
  char* const end =
      whole ? std::to_chars(digits.begin(), digits.end(), static_cast<long long>(number)).ptr
            : std::to_chars(digits.begin(), digits.end(), number, std::chars_format::general, kDigits).ptr;
  text.append(digits.begin(), end);
}

void append_numbers(const std::vector<double>& numbers, char separator, std::string_view unknown,
                    std::string& text) {
  for (std::size_t i = 0; i < numbers.size(); ++i) {
    if (i > 0) text += separator;
    if (std::isfinite(numbers[i]))
      append_number(numbers[i], text);
    else
      text += unknown;
  }
}

}  // namespace oreflow::sinks
