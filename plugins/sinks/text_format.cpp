#include "text_format.hpp"

#include <fmt/compile.h>

#include <array>
#include <charconv>
#include <cmath>
#include <nlohmann/json.hpp>

namespace oreflow::sinks {
namespace {

constexpr int kDigits = 10;

// The shortest spelling of a rounded number is its ten digits, and much quicker to find than they are. Empty
// where the rounding is too close to call, or the number is of an unusual size.
std::optional<double> rounded(double number) {
  constexpr double kLeast = 1e9;
  constexpr double kDoubt = 1e-4;
  const double size = std::abs(number);
  if (size < 1e-12 || size >= kLeast) return std::nullopt;
  double scale = size < 10 ? kLeast : 1;  // exact, up to 1e22
  while (size * scale < kLeast) scale *= 10;
  const auto digits = static_cast<double>(static_cast<long>(size * scale + (0.5 - kDoubt)));
  if (size * scale - digits > 0.5 - kDoubt) return std::nullopt;
  return std::copysign(digits / scale, number);
}

}  // namespace

std::string json_string(const std::string& value) {
  const auto is_plain = [](char letter) {
    return letter >= ' ' && letter <= '~' && letter != '"' && letter != '\\';
  };
  if (std::ranges::all_of(value, is_plain)) return '"' + value + '"';
  return nlohmann::json(value).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

std::string valid_utf8(const std::string& value) {
  if (std::ranges::all_of(value, [](unsigned char byte) { return byte < 0x80; })) return value;
  return nlohmann::json::parse(json_string(value)).get<std::string>();
}

void append_number(double number, std::string& text) {
  std::array<char, 32> digits{};
  char* end = nullptr;
  if (std::abs(number) <= 0x1p53 && number == static_cast<double>(static_cast<long>(number)))
    end = std::to_chars(digits.begin(), digits.end(), static_cast<long>(number)).ptr;
  else if (const auto near = rounded(number))
    end = fmt::format_to(digits.data(), FMT_COMPILE("{}"), *near);
  else
    end = std::to_chars(digits.begin(), digits.end(), number, std::chars_format::general, kDigits).ptr;
  text.append(digits.data(), end - digits.data());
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
