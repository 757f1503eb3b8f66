// The parts of a line's shift report. Strings are HTML.
#pragma once

#include "history/history.hpp"
#include "history/local_time.hpp"
#include "report/html.hpp"

namespace oreflow::history {

namespace html = core::report;
using Rows = std::vector<std::vector<std::string>>;

// One line over the report's period.
struct Shift {
  static constexpr std::size_t kMostRows = 50;

  History& history;
  std::filesystem::path folder;
  const LocalTime& local;
  Period period;
  Columns columns;  // numbers and texts
  Summary whole;
  std::vector<Summary> trend;
  std::vector<PastAlarm> alarms;
  std::vector<Assay> assays;

  // With the date, unless the period lies within that day.
  std::string time(double time_s) const;
  double length_s() const { return period.to_s - period.from_s; }
};

// "2 h 05 min"
std::string duration(double seconds);
// A table of the last kMostRows, which says if there were more.
std::string latest_rows(const std::vector<std::string>& heads, Rows rows, std::size_t word_columns);

std::string states_section(const Shift& shift);
std::string pictures_section(const Shift& shift);
// Charts of the named columns, or by default of those that matter most.
std::string trends_section(const Shift& shift, const Names& charted);
std::string measurements_section(const Shift& shift);
std::string alarms_section(const Shift& shift);
std::string moves_section(const Shift& shift);
std::string assays_section(const Shift& shift);
std::string labels_section(const Shift& shift);

}  // namespace oreflow::history
