#include "times.hpp"

#include <date/date.h>
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "local_time.hpp"
#include "moment.hpp"
#include "number.hpp"
#include "text.hpp"

namespace oreflow::tables {
namespace {

using Kind = TableColumn::Kind;
constexpr double kDayS = 86400;
constexpr std::string_view kDateWords = " date datetime datum fecha sampled ";

// A column in which most cells are dates, or most are times of day.
struct Moments {
  std::size_t position;
  std::vector<std::optional<Moment>> by_row;
  bool has_dates = false;
  bool has_clocks = false;  // other than midnight, which spreadsheets add to a bare date
};

bool has_word(const std::string& name, std::string_view words) {
  for (std::size_t start = 0, end = 0; end != std::string::npos; start = end + 1) {
    end = name.find('_', start);
    if (is_one_of(name.substr(start, end - start), words)) return true;
  }
  return false;
}

Moment moment_of(double clock_s, std::optional<double> offset_s) {
  const double days = std::floor(clock_s / kDayS);
  const date::year_month_day day{date::sys_days(date::days(static_cast<int>(days)))};
  return {.has_date = true,
          .year = int{day.year()},
          .month = static_cast<int>(unsigned{day.month()}),
          .day = static_cast<int>(unsigned{day.day()}),
          .clock_s = clock_s - days * kDayS,
          .offset_s = offset_s};
}

// Numbers that stand for a moment between about 2000 and 2060, under a name that says so.
std::optional<Moment> moment_of_number(double number, const std::string& name, std::string_view cell) {
  constexpr double kExcelDayOfEpoch = 25569;
  const bool is_date = has_word(name, kDateWords);
  if (number >= 1e9 && number < 3e9) return moment_of(number, 0);
  if (number >= 1e12 && number < 3e12) return moment_of(number / 1000, 0);
  if (is_date && number >= 36526 && number < 60000)
    return moment_of(std::round((number - kExcelDayOfEpoch) * kDayS), std::nullopt);
  return is_date ? parse_moment(cell) : std::nullopt;
}

std::optional<Moments> find_moments(const Cells& cells, const TableColumn& column, std::size_t position) {
  const bool is_named = has_word(column.name, kDateWords) || has_word(column.name, " time timestamp ");
  const bool of_numbers = column.kind == Kind::number;
  if (column.kind == Kind::vector || (of_numbers && !is_named)) return std::nullopt;
  Moments moments{position};
  std::size_t found = 0;
  std::size_t others = 0;
  for (std::size_t row = 0; row < cells.size(); ++row) {
    const auto& moment = moments.by_row.emplace_back(
        of_numbers ? moment_of_number(column.numbers[row], column.name, cells[row])
                   : parse_moment(cells[row]));
    if (moment) {
      ++found;
      moments.has_dates |= moment->has_date;
      moments.has_clocks |= moment->clock_s.value_or(0) != 0;
    } else if (!is_missing_number(cells[row]) && ++others > found + 100) {
      return std::nullopt;
    }
  }
  return found > 0 && found >= others ? std::optional(std::move(moments)) : std::nullopt;
}

// A number over 12 in any date of the file settles the order of all. Dates with dots have the day first.
bool is_month_first(const std::vector<Moments>& columns, const std::vector<Cells>& places,
                    const std::string& option) {
  if (!option.empty()) return option == "mdy";
  struct Witness {
    std::size_t line = 0;
    std::string text;
  };
  Witness day_first;
  Witness month_first;
  Witness open;
  for (const Moments& column : columns) {
    const Cells& cells = places[column.position];
    for (std::size_t row = 0; row < cells.size(); ++row) {
      const auto& moment = column.by_row[row];
      if (!moment || !moment->order_is_open || moment->day == moment->month) continue;
      Witness& witness = moment->day > 12 ? day_first : (moment->month > 12 ? month_first : open);
      if (witness.line == 0 && (&witness != &open || !moment->dotted))
        witness = {cells.line(row), quoted(cells[row])};
    }
  }
  if (day_first.line != 0 && month_first.line != 0)
    throw LineError(month_first.line,
                    fmt::format("{} has the month first, but {} in line {} has the day first",
                                month_first.text, day_first.text, day_first.line));
  if (day_first.line == 0 && month_first.line == 0 && open.line != 0)
    throw LineError(open.line,
                    fmt::format("the date {} is ambiguous, as the day or the month may come first: "
                                "set date_order to dmy or mdy, or write dates as 2026-12-31",
                                open.text));
  return month_first.line != 0;
}

void check_readable(const Moments& moments, const Cells& cells) {
  for (std::size_t row = 0; row < cells.size(); ++row) {
    const auto& moment = moments.by_row[row];
    if (moment ? moment->has_date != moments.has_dates : !is_missing_number(cells[row]))
      throw LineError(cells.line(row),
                      fmt::format("{} is not a {} like the rest of its column: write it as {}",
                                  quoted(cells[row]), moments.has_dates ? "date" : "time of day",
                                  moments.has_dates ? "2026-12-31 14:30" : "14:30"));
  }
}

// A date that is written once for several rows holds while their times of day go on rising.
void merge_clocks(Moments& dates, const Moments& clocks, const Cells& clock_cells) {
  for (std::size_t row = 0; row < dates.by_row.size(); ++row) {
    auto& moment = dates.by_row[row];
    const auto& clock = clocks.by_row[row];
    if (!clock) {
      moment.reset();
      continue;
    }
    if (!moment && row > 0 && dates.by_row[row - 1] && dates.by_row[row - 1]->clock_s <= clock->clock_s)
      moment = dates.by_row[row - 1];
    if (!moment) throw LineError(clock_cells.line(row), quoted(clock_cells[row]) + " has no date: add it");
    moment->clock_s = clock->clock_s;
    moment->offset_s = clock->offset_s;
  }
}

std::vector<double> unix_times_s(const Moments& moments, const Cells& cells, bool month_first,
                                 const std::string& zone, Table& table) {
  std::vector<double> times_s(cells.size(), NAN);
  std::vector<bool> is_local(cells.size());
  for (std::size_t row = 0; row < cells.size(); ++row) {
    if (!moments.by_row[row]) continue;
    Moment moment = *moments.by_row[row];
    if (moment.order_is_open && month_first) std::swap(moment.day, moment.month);
    const date::year_month_day day = date::year(moment.year) / moment.month / moment.day;
    if (!day.ok())
      throw LineError(cells.line(row), fmt::format("{} is no date, as month {} has no day {}",
                                                   quoted(cells[row]), moment.month, moment.day));
    times_s[row] = date::sys_days(day).time_since_epoch().count() * kDayS + moment.clock_s.value_or(0) -
                   moment.offset_s.value_or(0);
    is_local[row] = !moment.offset_s;
  }
  to_unix_time(cells, is_local, zone, times_s, table.notes);
  return times_s;
}

// The times of day that belong to a column of bare dates: the next such column, or else the one before.
const Moments* clocks_for(const std::vector<Moments>& columns, std::size_t dates,
                          const std::vector<std::size_t>& merged) {
  if (columns[dates].has_clocks) return nullptr;
  for (const std::size_t other : {dates + 1, dates - 1})
    if (other < columns.size() && !columns[other].has_dates &&
        std::ranges::count(merged, columns[other].position) == 0)
      return &columns[other];
  return nullptr;
}

}  // namespace

void read_times(const std::vector<Cells>& places, const TableReader::Options& options, Table& table) {
  std::vector<Moments> columns;
  for (std::size_t position = 0; position < places.size(); ++position)
    if (auto moments = find_moments(places[position], table.columns[position], position))
      columns.push_back(std::move(*moments));
    else if (const TableColumn& column = table.columns[position];
             column.kind == Kind::text && has_word(column.name, kDateWords))
      table.notes.push_back(fmt::format("column {} is text, as {} is no known form of date", column.name,
                                        quoted(places[position][0])));
  const bool month_first = is_month_first(columns, places, options.date_order);

  std::vector<std::size_t> merged;
  for (std::size_t next = 0; next < columns.size(); ++next) {
    Moments& dates = columns[next];
    if (!dates.has_dates) continue;
    check_readable(dates, places[dates.position]);
    if (const Moments* clocks = clocks_for(columns, next, merged)) {
      check_readable(*clocks, places[clocks->position]);
      merge_clocks(dates, *clocks, places[clocks->position]);
      merged.push_back(clocks->position);
    }
    TableColumn& column = table.columns[dates.position];
    column.kind = Kind::time;
    column.numbers = unix_times_s(dates, places[dates.position], month_first, options.time_zone, table);
    if (!options.keep_texts) column.texts = std::vector<std::string>();
  }
  std::ranges::sort(merged, std::greater());
  for (const std::size_t position : merged) table.columns.erase(table.columns.begin() + position);
}

}  // namespace oreflow::tables
