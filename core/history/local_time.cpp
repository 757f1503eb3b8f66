#include "history/local_time.hpp"

#include <chrono>

#include "registry/registry.hpp"

namespace oreflow::history {
namespace {

// Takes a pattern off the text's start, if it is there, and gives its numbers. A 0 is any digit.
std::vector<int> take(std::string_view& text, std::string_view pattern) {
  if (text.size() < pattern.size()) return {};
  std::vector<int> numbers;
  for (std::size_t i = 0; i < pattern.size(); ++i) {
    if (pattern[i] == '0' ? text[i] < '0' || text[i] > '9' : text[i] != pattern[i]) return {};
    if (pattern[i] != '0') continue;
    if (i == 0 || pattern[i - 1] != '0') numbers.push_back(0);
    numbers.back() = 10 * numbers.back() + (text[i] - '0');
  }
  text.remove_prefix(pattern.size());
  return numbers;
}

std::optional<double> take_offset_s(std::string_view& text) {
  if (text == "Z") text = "+00:00";
  if (const auto east = take(text, "+00:00"); !east.empty()) return east[0] * 3600 + east[1] * 60;
  if (const auto west = take(text, "-00:00"); !west.empty()) return -west[0] * 3600 - west[1] * 60;
  return std::nullopt;
}

}  // namespace

LocalTime::LocalTime(const std::string& zone, core::Registry& registry)
    : clock_(static_cast<WallClock*>(
          static_cast<Service*>(registry.create(WallClock::kInterface, "wall_clock")))) {
  if (!clock_) throw std::runtime_error("the plugin 'sinks' is not installed");
  clock_->set_zone(zone);
}

double LocalTime::read(const std::string& text) const {
  namespace chrono = std::chrono;
  const auto wrong = [&] {
    return std::invalid_argument("'" + text + "' is not a time such as 2026-03-04 or 2026-03-04T06:00");
  };
  std::string_view rest = text;
  const std::vector<int> date = take(rest, "0000-00-00");
  if (date.empty()) throw wrong();
  const chrono::year_month_day day = chrono::year(date[0]) / date[1] / date[2];
  std::vector<int> time = take(rest, rest.starts_with('T') ? "T00:00" : " 00:00");
  const std::vector<int> seconds = time.empty() ? time : take(rest, ":00");
  const std::vector<int> thousandths = seconds.empty() ? seconds : take(rest, ".000");
  const std::optional<double> offset_s = time.empty() ? std::nullopt : take_offset_s(rest);
  time.insert(time.end(), seconds.begin(), seconds.end());
  time.insert(time.end(), thousandths.begin(), thousandths.end());
  time.resize(4);
  if (!rest.empty() || !day.ok() || time[0] > 23 || time[1] > 59 || time[2] > 59) throw wrong();
  const double clock_s = 86400.0 * static_cast<double>(chrono::sys_days(day).time_since_epoch().count()) +
                         3600 * time[0] + 60 * time[1] + time[2] + time[3] / 1000.0;
  return offset_s ? clock_s - *offset_s : clock_->unix_time_s(clock_s);
}

std::string LocalTime::text(double unix_time_s) const {
  return clock_->text(unix_time_s).substr(0, 19).replace(10, 1, " ");
}

std::string LocalTime::offset(double unix_time_s) const {
  const std::string whole = clock_->text(unix_time_s);
  return whole.substr(whole.size() - 6);
}

double LocalTime::offset_s(double unix_time_s) const {
  const std::string written = offset(unix_time_s);
  std::string_view rest = written;
  return take_offset_s(rest).value_or(0);
}

}  // namespace oreflow::history
