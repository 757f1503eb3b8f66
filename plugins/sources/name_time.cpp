#include "name_time.hpp"

#include <array>
#include <chrono>
#include <cmath>

namespace oreflow::sources {
namespace {

constexpr std::string_view kDigits = "0123456789";

struct Scanner {
  std::string_view rest;

  std::size_t digits_ahead() const { return std::min(rest.find_first_not_of(kDigits), rest.size()); }

  bool skip(std::string_view one_of) {
    if (rest.empty() || one_of.find(rest[0]) == std::string_view::npos) return false;
    rest.remove_prefix(1);
    return true;
  }

  // Negative where there are fewer digits.
  double number(std::size_t digits) {
    if (digits_ahead() < digits) return -1;
    double value = 0;
    for (const char digit : rest.substr(0, digits)) value = value * 10 + (digit - '0');
    rest.remove_prefix(digits);
    return value;
  }
};

// After anything but a decimal mark, only milli- and microseconds count: the rest are counters.
double take_fraction_s(Scanner& text) {
  Scanner ahead = text;
  const bool decimal = ahead.skip(".,");
  if (!decimal) ahead.skip("_-");
  const std::size_t digits = ahead.digits_ahead();
  if (decimal ? digits == 0 || digits > 9 : digits != 3 && digits != 6) return 0;
  const double fraction_s = ahead.number(digits) / std::pow(10.0, digits);
  text = ahead;
  return fraction_s;
}

// "-0300" could be a counter, so a minus sign counts only in ISO 8601's form, with its "T".
std::optional<double> offset_s(Scanner text, bool iso) {
  if (text.skip("Z")) return text.rest.empty() || text.skip("._- ") ? std::optional(0.0) : std::nullopt;
  const bool east = text.skip("+");
  if (!east && !(iso && text.skip("-"))) return std::nullopt;
  const double hours = text.number(2);
  text.skip(":");
  const double minutes = text.number(2);
  if (hours < 0 || hours > 14 || text.digits_ahead() > 0) return std::nullopt;
  if (minutes != 0 && minutes != 30 && minutes != 45) return std::nullopt;
  if (!east && hours == 0) return std::nullopt;
  return (east ? 60 : -60) * (hours * 60 + minutes);
}

std::optional<double> time_at(Scanner text, const TimeZone& zone) {
  static constexpr std::array<std::string_view, 6> kBefore{"", "-_.", "-_.", "Tt -_.", "-_.:h", "-_.:m"};
  std::array<int, 6> fields{};
  bool iso = false;
  for (std::size_t i = 0; i < fields.size(); ++i) {
    iso = iso || text.rest.starts_with('T');
    text.skip(kBefore[i]);
    fields[i] = static_cast<int>(text.number(i == 0 ? 4 : 2));
    if (fields[i] < 0) return std::nullopt;
  }
  const auto [year, month, day, hour, minute, second] = fields;
  const auto date = std::chrono::year(year) / month / day;
  if (year < 1970 || year > 2099 || !date.ok() || hour > 23 || minute > 59 || second > 59)
    return std::nullopt;
  const double fraction_s = take_fraction_s(text);
  if (text.digits_ahead() > 0) return std::nullopt;
  const double clock_s = std::chrono::sys_days(date).time_since_epoch().count() * 86400.0 + hour * 3600 +
                         minute * 60 + second + fraction_s;
  const std::optional<double> offset = offset_s(text, iso);
  return offset ? clock_s - *offset : zone.unix_time_s(clock_s);
}

}  // namespace

std::optional<double> time_in_name(const std::string& name, const TimeZone& zone) {
  for (std::size_t start = name.find_first_of(kDigits); start != std::string::npos;
       start = name.find_first_of(kDigits, name.find_first_not_of(kDigits, start)))
    if (const auto time_s = time_at({std::string_view(name).substr(start)}, zone)) return time_s;
  return std::nullopt;
}

}  // namespace oreflow::sources
