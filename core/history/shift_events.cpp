// What happened during a shift, and who did it.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "audit_log.hpp"
#include "history/shift_sections.hpp"

namespace oreflow::history {
namespace {

using nlohmann::json;

constexpr std::size_t kLongestMessage = 300;

std::string attention(const std::string& words) { return "<span class=\"attention\">" + words + "</span>"; }

std::string text_in(json& entry, const char* key) {
  return entry[key].is_string() ? entry[key].get<std::string>() : "";
}
double number_in(json& entry, const char* key) {
  return entry[key].is_number() ? entry[key].get<double>() : NAN;
}

std::string stretch(const Shift& shift, Period period) {
  return shift.time(period.from_s) + (period.to_s > period.from_s ? " to " + shift.time(period.to_s) : "");
}

}  // namespace

std::string alarms_section(const Shift& shift) {
  struct Total {
    std::size_t count = 0;
    double seconds = 0;
  };
  // One that a crash left standing was active for as long as anyone knows.
  const double known_until_s = shift.history.extent().value_or(shift.period).to_s;
  std::map<std::string, Total> totals;
  Rows rows;
  rows.reserve(shift.alarms.size());
  for (const PastAlarm& alarm : shift.alarms) {
    const double until_s = std::min(alarm.cleared_s.value_or(known_until_s), shift.period.to_s);
    const double seconds = std::max(0.0, until_s - std::max(alarm.raised_s, shift.period.from_s));
    ++totals[alarm.name].count;
    totals[alarm.name].seconds += seconds;
    const bool standing = alarm.cleared_s.value_or(INFINITY) > shift.period.to_s;
    rows.push_back({shift.time(alarm.raised_s), html::escaped(alarm.name),
                    html::shortened(alarm.message, kLongestMessage),
                    alarm.acknowledged_s
                        ? html::escaped(alarm.acknowledged_by) + ", " + shift.time(*alarm.acknowledged_s)
                        : "no",
                    standing ? attention("still active") : shift.time(alarm.cleared_s.value_or(0)),
                    duration(seconds)});
  }
  Rows sums;
  sums.reserve(totals.size());
  for (const auto& [name, total] : totals)
    sums.push_back({html::escaped(name), std::to_string(total.count), duration(total.seconds)});
  if (sums.size() == rows.size()) sums.clear();
  return html::section(
      "Alarms", "",
      html::table({"alarm", "times", "active for"}, sums) +
          latest_rows({"raised", "alarm", "message", "acknowledged", "cleared", "active for"},
                      std::move(rows), 5));
}

std::string moves_section(const Shift& shift) {
  constexpr std::size_t kMostEntries = 100'000;
  struct Total {
    std::size_t count = 0;
    double first = NAN;
    double last = NAN;
    double travel = 0;
  };
  json entries = core::AuditLog(shift.folder).newest({shift.period.from_s, shift.period.to_s, kMostEntries});
  std::map<std::string, Total> totals;
  Rows moves;
  Rows deeds;
  for (auto entry = entries.rbegin(); entry != entries.rend(); ++entry) {
    const std::string event = text_in(*entry, "event");
    const std::string time = shift.time(number_in(*entry, "time_s"));
    if (event == "write") {
      const double from = number_in(*entry, "from");
      const double to = number_in(*entry, "value");
      const std::string setpoint = html::escaped(text_in(*entry, "node") + "/" + text_in(*entry, "setpoint"));
      Total& total = totals[setpoint];
      total = {total.count + 1, total.count == 0 ? from : total.first, to,
               total.travel + std::abs(to - from)};
      moves.push_back({time, setpoint, html::shortened(text_in(*entry, "reason"), kLongestMessage),
                       html::figure(from), html::figure(to)});
    } else if (!text_in(*entry, "who").empty() || event == "disarmed" || event == "write_failed") {
      const std::string text = text_in(*entry, "text");
      deeds.push_back({time, html::escaped(text_in(*entry, "who")),
                       html::shortened(text.empty() ? event : text, kLongestMessage)});
    }
  }
  Rows sums;
  sums.reserve(totals.size());
  for (const auto& [setpoint, total] : totals)
    sums.push_back({setpoint, std::to_string(total.count), html::figure(total.first),
                    html::figure(total.last), html::figure(total.travel)});
  const std::string caveat = entries.size() < kMostEntries
                                 ? ""
                                 : fmt::format(" Only its last {} entries are counted.", kMostEntries);
  return html::section("Moves", "Setpoints written, from the audit log, in the PLC's units." + caveat,
                       html::table({"setpoint", "moves", "from", "to", "up and down in all"}, sums) +
                           latest_rows({"time", "setpoint", "reason", "from", "to"}, std::move(moves), 3)) +
         html::section("Actions", caveat, latest_rows({"time", "who", "what"}, std::move(deeds), 3));
}

std::string assays_section(const Shift& shift) {
  Rows rows;
  rows.reserve(shift.assays.size());
  for (const Assay& assay : shift.assays)
    rows.push_back({stretch(shift, assay.period), html::escaped(assay.name), html::escaped(assay.who),
                    fmt::format("{:.7g}", assay.value)});
  return html::section("Assays", "",
                       latest_rows({"sampled", "assay", "entered by", "value"}, std::move(rows), 3));
}

std::string labels_section(const Shift& shift) {
  Rows rows;
  for (const Label& label : shift.history.labels(shift.period))
    rows.push_back({stretch(shift, label.period), html::escaped(label.state), html::escaped(label.who)});
  return html::section("Marked stretches", "",
                       latest_rows({"time", "state", "marked by"}, std::move(rows), 3));
}

}  // namespace oreflow::history
