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
constexpr std::string_view kHourNames = " hour hora stunde heure ";

// A column in which most cells are dates, or most are times of day.
struct Moments {
  std::size_t position;
  Cells cells;
  std::vector<std::optional<Moment>> by_row;
  bool has_dates = false;
  bool has_clocks = false;  // other than midnight, which spreadsheets add to a bare date
};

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

// Of about 2000 to 2060.
bool is_excel_day(double number) { return number >= 36526 && number < 60000; }

// What the numbers under a name of dates or times stand for.
class TimeNumbers {
 public:
  TimeNumbers(const Cells& cells, const TableColumn& column, Table& table)
      : cells_(cells), numbers_(column.numbers), are_dates_(has_word(column.name, kDateWords)) {
    // A header such as "Time (s)" says that they are something else.
    if (table.from_oreflow || plain(column.header) != column.name) return;
    const bool is_time = is_one_of(column.name, " time timestamp ");
    if (is_time && all([&](std::size_t row) { return is_excel_day(numbers_[row]); })) {
      are_dates_ = true;
      table.notes.push_back(fmt::format(
          "column {0} is read as Excel's day numbers: if it holds seconds, call it '{0} (s)'", column.name));
    }
    are_hours_ = is_one_of(column.name, kHourNames) && all([&](std::size_t row) {
                   return cells[row].size() <= 2 && numbers_[row] >= 0 && numbers_[row] <= 24;
                 });
    are_clocks_ = (is_time || is_one_of(column.name, kHourNames)) && all([&](std::size_t row) {
                    return cells[row].size() == 4 && std::ranges::all_of(cells[row], is_digit) &&
                           numbers_[row] <= 2400 && cells[row][2] < '6';
                  });
  }

  std::optional<Moment> at(std::size_t row) const {
    constexpr double kExcelDayOfEpoch = 25569;
    const double number = numbers_[row];
    if (number >= 1e9 && number < 3e9) return moment_of(number, 0);
    if (number >= 1e12 && number < 3e12) return moment_of(number / 1000, 0);
    if (are_dates_ && is_excel_day(number))
      return moment_of(std::round((number - kExcelDayOfEpoch) * kDayS), std::nullopt);
    if (are_hours_ && !std::isnan(number)) return Moment{.clock_s = number * 3600};
    if (are_clocks_ && !std::isnan(number))
      return Moment{.clock_s = std::floor(number / 100) * 3600 + std::fmod(number, 100) * 60};
    return are_dates_ ? parse_moment(cells_[row]) : std::nullopt;
  }

 private:
  // Of the numbers, of which there must be one.
  template <class Test>
  bool all(Test test) const {
    bool any = false;
    for (std::size_t row = 0; row < numbers_.size(); ++row) {
      if (std::isnan(numbers_[row])) continue;
      if (!test(row)) return false;
      any = true;
    }
    return any;
  }

  Cells cells_;
  const std::vector<double>& numbers_;
  bool are_dates_;
  bool are_hours_ = false;   // 6, 14
  bool are_clocks_ = false;  // 0600, 1430
};

std::optional<Moments> find_moments(const Cells& cells, std::size_t position, Table& table) {
  const TableColumn& column = table.columns[position];
  std::optional<TimeNumbers> numbers;
  if (column.kind == Kind::number) numbers.emplace(cells, column, table);
  Moments moments{position, cells};
  moments.by_row.reserve(cells.size());
  std::size_t found = 0;
  std::size_t others = 0;
  for (std::size_t row = 0; row < cells.size(); ++row) {
    const auto& moment = moments.by_row.emplace_back(numbers ? numbers->at(row) : parse_moment(cells[row]));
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
bool is_month_first(const std::vector<Moments>& columns, const std::string& option) {
  if (!option.empty()) return option == "mdy";
  struct Witness {
    std::size_t line = 0;
    std::string text;
  };
  Witness day_first;
  Witness month_first;
  Witness open;
  for (const Moments& column : columns) {
    const Cells& cells = column.cells;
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

void check_readable(const Moments& moments) {
  const Cells& cells = moments.cells;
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
void merge_clocks(Moments& dates, const Moments& clocks) {
  check_readable(clocks);
  dates.has_clocks = clocks.has_clocks;
  for (std::size_t row = 0; row < dates.by_row.size(); ++row) {
    auto& moment = dates.by_row[row];
    const auto& clock = clocks.by_row[row];
    if (!clock) {
      moment.reset();
      continue;
    }
    if (!moment && row > 0 && dates.by_row[row - 1] && dates.by_row[row - 1]->clock_s <= clock->clock_s)
      moment = dates.by_row[row - 1];
    if (!moment) throw LineError(clocks.cells.line(row), quoted(clocks.cells[row]) + " has no date: add it");
    moment->clock_s = clock->clock_s;
    moment->offset_s = clock->offset_s;
  }
}

// The end of a stretch is on the day of its start, or past midnight on the next.
Moments ends_of(const Moments& starts, const Moments& clocks) {
  check_readable(clocks);
  Moments ends = starts;
  ends.has_clocks = clocks.has_clocks;
  for (std::size_t row = 0; row < ends.by_row.size(); ++row) {
    auto& moment = ends.by_row[row];
    if (const auto& clock = clocks.by_row[row]; clock && moment)
      moment->clock_s = *clock->clock_s + (clock->clock_s <= moment->clock_s ? kDayS : 0);
    else
      moment.reset();
  }
  return ends;
}

std::vector<double> unix_times_s(const Moments& moments, bool month_first, const std::string& zone,
                                 Table& table) {
  const Cells& cells = moments.cells;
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
  to_unix_time(cells, is_local, !moments.has_clocks, zone, times_s, table.notes);
  return times_s;
}

std::vector<Moments> find_all_moments(const std::vector<ColumnScan>& scans, Table& table) {
  std::vector<Moments> columns;
  for (std::size_t position = 0; position < scans.size(); ++position) {
    const TableColumn& column = table.columns[position];
    if (column.kind == Kind::vector || (column.kind == Kind::number && !may_name_times(column.name)))
      continue;
    if (auto moments = find_moments({*scans[position].texts, table.lines}, position, table))
      columns.push_back(std::move(*moments));
    else if (column.kind == Kind::text && may_name_times(column.name))
      table.notes.push_back(fmt::format("column {} is text, as {} is no known form of date", column.name,
                                        quoted(scans[position].words.first_text)));
  }
  return columns;
}

}  // namespace

bool may_name_times(std::string_view name) {
  return has_word(name, kDateWords) || has_word(name, " time timestamp ") || is_one_of(name, kHourNames);
}

double read_time_s(std::string_view text, const TableReader::Options& options) try {
  const std::optional<Moment> moment = parse_moment(trimmed(text));
  if (!moment || !moment->has_date)
    throw std::invalid_argument(quoted(text) + " is not a date: write it as 2026-12-31 or 2026-12-31 14:30");
  Texts texts;
  texts.add(text);
  Table table{.lines = {1}};
  const std::vector<Moments> column{{0, {texts, table.lines}, {moment}, true, moment->clock_s.has_value()}};
  return unix_times_s(column[0], is_month_first(column, options.date_order), options.time_zone, table)[0];
} catch (const LineError& error) {
  throw std::invalid_argument(error.cause);
}

std::vector<bool> read_times(const std::vector<ColumnScan>& scans, const TableReader::Options& options,
                             Table& table) {
  std::vector<Moments> columns = find_all_moments(scans, table);
  const bool month_first = is_month_first(columns, options.date_order);
  std::vector<bool> merged(scans.size());
  const auto fill = [&](const Moments& place, const Moments& moments) {
    table.columns[place.position].kind = Kind::time;
    table.columns[place.position].numbers = unix_times_s(moments, month_first, options.time_zone, table);
  };
  const auto has_free_clocks = [&](std::size_t other) {
    return other < columns.size() && !columns[other].has_dates && !merged[columns[other].position] &&
           table.columns[columns[other].position].kind != Kind::time;
  };
  const auto is_called = [&](std::size_t other, std::string_view words) {
    return has_free_clocks(other) && has_word(table.columns[columns[other].position].name, words);
  };

  for (std::size_t next = 0; next < columns.size(); ++next) {
    Moments& dates = columns[next];
    if (!dates.has_dates) continue;
    check_readable(dates);
    if (!dates.has_clocks && is_called(next + 1, " start from begin ") &&
        is_called(next + 2, " end to until ")) {
      merge_clocks(dates, columns[next + 1]);
      fill(columns[next + 1], dates);
      fill(columns[next + 2], ends_of(dates, columns[next + 2]));
      merged[dates.position] = true;
      continue;
    }
    // Bare dates take the next column of times of day, or else the one before.
    const std::size_t clocks = has_free_clocks(next + 1) ? next + 1 : next - 1;
    if (!dates.has_clocks && has_free_clocks(clocks)) {
      merge_clocks(dates, columns[clocks]);
      merged[columns[clocks].position] = true;
    }
    fill(dates, dates);
  }
  return merged;
}

}  // namespace oreflow::tables
