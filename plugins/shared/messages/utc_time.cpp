#include "utc_time.hpp"

#include <date/date.h>
#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <sstream>

namespace oreflow::messages {

std::string utc_text(double unix_time_s) {
  const date::sys_time<std::chrono::milliseconds> moment(
      std::chrono::milliseconds(std::llround(unix_time_s * 1e3)));
  const date::sys_days midnight = date::floor<date::days>(moment);
  const date::year_month_day day(midnight);
  const date::hh_mm_ss clock(moment - midnight);
  return fmt::format("{:04}-{:02}-{:02}T{:02}:{:02}:{:02}.{:03}Z", int(day.year()), unsigned(day.month()),
                     unsigned(day.day()), clock.hours().count(), clock.minutes().count(),
                     clock.seconds().count(), clock.subseconds().count());
}

std::optional<double> unix_time_of(const std::string& text) {
  constexpr std::string_view kShape = "0000-00-00T00:00:00";
  constexpr std::size_t kDateLength = kShape.find('T');
  if (text.size() < kShape.size()) return std::nullopt;
  std::string plain = text;
  if (plain[kDateLength] == ' ') plain[kDateLength] = 'T';
  // date.h goes on to use the seconds that it has failed to read.
  if (!std::equal(kShape.begin(), kShape.end(), plain.begin(), [](char wanted, char found) {
        return wanted == '0' ? found >= '0' && found <= '9' : found == wanted;
      }))
    return std::nullopt;
  if (plain.ends_with('Z')) plain.replace(plain.size() - 1, 1, "+00:00");
  for (const char* format : {"%FT%T%Ez", "%FT%T%z"}) {
    // In nanoseconds, so that it reads up to nine decimals; the date apart, so that no year overflows them.
    date::fields<std::chrono::nanoseconds> fields;
    fields.has_tod = true;
    std::chrono::minutes offset{};
    std::istringstream stream(plain);
    date::from_stream(stream, format, fields, static_cast<std::string*>(nullptr), &offset);
    if (stream.fail() || stream.rdbuf()->in_avail() > 0 || !fields.ymd.ok() ||
        !fields.tod.in_conventional_range())
      continue;
    using Seconds = std::chrono::duration<double>;
    return Seconds(date::sys_days(fields.ymd).time_since_epoch()).count() +
           Seconds(fields.tod.to_duration() - offset).count();
  }
  return std::nullopt;
}

}  // namespace oreflow::messages
