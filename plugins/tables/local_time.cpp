#include "local_time.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <span>

#include "grid.hpp"
#include "timezone/time_zone.hpp"

namespace oreflow::tables {
namespace {

constexpr double kDayS = 86400;

// A row whose clock time came twice.
struct Repeat {
  std::size_t row;
  double first_s;
  double second_s;
};

// How many of one night's rows came before the clocks went back: all, where nothing shows it.
std::size_t rows_before_change(std::span<const Repeat> night) {
  std::vector<std::size_t> ties;
  for (std::size_t next = 1; next < night.size(); ++next) {
    if (night[next].first_s < night[next - 1].first_s) return next;
    if (night[next].first_s == night[next - 1].first_s) ties.push_back(next);
  }
  return ties.empty() ? night.size() : ties[ties.size() / 2];
}

}  // namespace

void to_unix_time(const Cells& cells, const std::vector<bool>& is_local, bool bare_dates,
                  const std::string& zone_name, std::vector<double>& times_s,
                  std::vector<std::string>& notes) {
  const TimeZone zone = TimeZone::named(zone_name);
  const auto offset_s = [&](double clock_s) { return std::round(clock_s - zone.unix_time_s(clock_s)); };
  std::vector<Repeat> repeats;
  double first_s = NAN;
  double last_s = NAN;
  // Most days have one offset, which is then looked up once.
  double day_s = NAN;
  double steady_s = NAN;
  for (std::size_t row = 0; row < times_s.size(); ++row) {
    if (!is_local[row]) continue;
    const double clock_s = times_s[row];
    if (!(clock_s >= day_s && clock_s < day_s + kDayS)) {
      day_s = std::floor(clock_s / kDayS) * kDayS;
      steady_s = offset_s(day_s) == offset_s(day_s + 2 * kDayS) ? offset_s(day_s) : NAN;
    }
    const double now_s = std::isnan(steady_s) ? offset_s(clock_s) : steady_s;
    last_s = times_s[row] = clock_s - now_s;
    if (std::isnan(first_s)) first_s = last_s;
    if (!std::isnan(steady_s) || bare_dates) continue;
    // The zone keeps the old offset until the end of the skipped or repeated time.
    const double change_s = offset_s(clock_s + kDayS) - now_s;
    if (change_s == 0 || offset_s(clock_s + std::abs(change_s)) == now_s) continue;
    if (change_s > 0)
      throw LineError(cells.line(row),
                      fmt::format("{} does not exist in {}, as the clocks went forward: correct it, or set "
                                  "time_zone (to UTC for a clock without daylight saving)",
                                  TimeZone::named("UTC").text(clock_s).substr(0, 16),
                                  zone_name.empty() ? "this machine's time zone" : zone_name));
    repeats.push_back({row, times_s[row], times_s[row] - change_s});
  }
  if (repeats.empty()) return;
  if (first_s > last_s + (repeats[0].second_s - repeats[0].first_s)) std::ranges::reverse(repeats);

  for (auto start = repeats.begin(); start != repeats.end();) {
    const auto end = std::find_if(start, repeats.end(), [&](const Repeat& other) {
      return std::abs(other.first_s - start->first_s) > kDayS;
    });
    const auto change = start + rows_before_change({start, end});
    if (change == end)
      notes.push_back(
          fmt::format("line {}: this time came twice as the clocks went back, and is read as the first",
                      cells.line(start->row)));
    std::for_each(change, end, [&](const Repeat& repeat) { times_s[repeat.row] = repeat.second_s; });
    start = end;
  }
}

}  // namespace oreflow::tables
