#include "duration.hpp"

#include <algorithm>
#include <array>
#include <boost/algorithm/string/case_conv.hpp>
#include <charconv>
#include <optional>
#include <stdexcept>

namespace oreflow::core {
namespace {

constexpr std::string_view kDigits = "0123456789.";
constexpr std::string_view kLetters = "abcdefghijklmnopqrstuvwxyz";
// Months and years have no fixed length.
constexpr std::array<std::pair<std::string_view, double>, 6> kUnits{
    {{" ms msec millisecond milliseconds ", 1e-3},
     {" s sec secs second seconds ", 1},
     {" m min mins minute minutes ", 60},
     {" h hr hrs hour hours ", 3600},
     {" d day days ", 86400},
     {" w wk week weeks ", 7 * 86400}}};

// From the front, with the spaces after it.
std::string_view take(std::string_view& text, std::string_view any_of) {
  const std::string_view taken = text.substr(0, text.find_first_not_of(any_of));
  text.remove_prefix(std::min(text.find_first_not_of(' ', taken.size()), text.size()));
  return taken;
}

std::optional<double> number_of(std::string_view digits) {
  double number = 0;
  const auto [end, error] = std::from_chars(digits.begin(), digits.end(), number);
  return error == std::errc() && end == digits.end() ? std::optional(number) : std::nullopt;
}

std::optional<double> sum_of_clock_s(std::string_view text) {
  double sum_s = 0;
  for (const double unit_s : {3600, 60, 1}) {
    const std::optional<double> number = number_of(take(text, kDigits));
    if (!number || (unit_s < 3600 && *number >= 60)) break;
    sum_s += *number * unit_s;
    if (text.empty()) return sum_s;
    if (take(text, ":") != ":") break;
  }
  return std::nullopt;
}

std::optional<double> sum_of_units_s(std::string_view text) {
  double sum_s = 0;
  for (bool first = true; first || !text.empty(); first = false) {
    const std::string_view digits = take(text, kDigits);
    const std::string word = ' ' + std::string(take(text, kLetters)) + ' ';
    const bool alone = first && text.empty();
    const std::optional<double> number = digits.empty() && alone && word != "  " ? 1 : number_of(digits);
    if (word == "  " && alone) return number;
    const auto* unit = std::ranges::find_if(
        kUnits, [&](const auto& spellings) { return spellings.first.find(word) != std::string_view::npos; });
    if (!number || unit == kUnits.end()) return std::nullopt;
    sum_s += *number * unit->second;
  }
  return sum_s;
}

}  // namespace

double read_duration_s(const std::string& text) {
  const std::string lower = boost::to_lower_copy(text, std::locale::classic());
  std::string_view rest = lower;
  take(rest, " ");
  const auto length_s =
      rest.find(':') != std::string_view::npos ? sum_of_clock_s(rest) : sum_of_units_s(rest);
  // To many, 1M is a month.
  if (!length_s || text.ends_with('M'))
    throw std::invalid_argument("'" + text + "' is not a duration, such as 90s, 15min, 2h or 30d");
  return *length_s;
}

}  // namespace oreflow::core
