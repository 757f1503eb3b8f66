#include "history/shift_report.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <oreflow/errors.hpp>

#include "history/shift_sections.hpp"

namespace oreflow::history {
namespace {

constexpr int kPoints = 250;
constexpr double kLongestS = 10 * 366 * 86400.0;
constexpr std::size_t kMostColumns = 200;

constexpr std::string_view kStyle = R"(
body { font: 14px/1.45 system-ui, sans-serif; color: #222b33; background: #fff; max-width: 880px; margin: 2em auto;
       padding: 0 1em; overflow-wrap: break-word; print-color-adjust: exact; -webkit-print-color-adjust: exact }
h1 { font-size: 1.6em; margin: 0 }
h2 { margin: 1.4em 0 .4em; padding-bottom: .2em; border-bottom: 2px solid #222b33; break-after: avoid }
h3 { margin: 1.5em 0 0; break-after: avoid }
.guide, figcaption, th { color: #59636e }
.guide { margin: .1em 0 .5em; break-after: avoid }
.attention { color: #b84a00; font-weight: 600 }
.wide { overflow-x: auto; margin-bottom: .6em }
table { border-collapse: collapse; font-variant-numeric: tabular-nums }
th, td { padding: .15em 1.4em .15em 0; text-align: left; border-bottom: 1px solid #e3e7eb }
.n, time { white-space: nowrap }
.n { text-align: right }
.swatch { display: inline-block; width: .9em; height: .9em; margin-right: .4em; border: 1px solid #8a949e }
.charts, .gallery { display: grid; gap: .6em 1.2em; grid-template-columns: repeat(2, 1fr) }
.gallery { grid-template-columns: repeat(4, 1fr) }
figure { margin: 0; min-width: 0 }
img, svg { display: block; max-width: 100% }
img { width: 100% }
svg { font-size: 11px; fill: #222b33 }
.strip { width: 100%; height: 18px; border: 1px solid #b5bdc5; box-sizing: border-box }
.ends { display: flex; justify-content: space-between; color: #59636e; font-size: .85em }
.grid { stroke: #eef1f3 }
.frame { fill: none; stroke: #b5bdc5 }
td .frame { stroke: none }
td svg { margin-top: -8px }
figure, tr { break-inside: avoid }
@media print { body { margin: 0; font-size: 11px } article + article { break-before: page } .wide { overflow: visible } }
)";

std::string overview(const Shift& shift) {
  const Summary& whole = shift.whole;
  if (whole.sample_count() == 0) return "<p class=\"attention\">No samples in this period.</p>\n";
  std::string text = "<p>" + html::counted(whole.sample_count(), "sample") + ", " +
                     html::counted(shift.alarms.size(), "alarm") + ", " +
                     html::counted(shift.assays.size(), "assay") + ".";
  if (whole.origins[static_cast<std::size_t>(Origin::simulated)])
    text += " <b>Includes simulated samples.</b>";
  if (whole.origins[static_cast<std::size_t>(Origin::replayed)])
    text += " <b>Includes a replayed recording.</b>";
  return text + "</p>\n";
}

// Those of the runs in the period, the latest first.
Columns columns_of(History& history, Period period, const Names& asked) {
  const std::vector<Run> runs = history.runs(period);
  Columns columns;
  for (auto run = runs.rbegin(); run != runs.rend(); ++run) {
    for (const Column& column : run->columns) {
      const bool shown = !column.only_learned_from && columns.size() < kMostColumns;
      if (column.kind != ColumnKind::vector && (shown || std::ranges::count(asked, column.name) > 0) &&
          std::ranges::count(columns, column.name, &ColumnInfo::name) == 0)
        columns.push_back(column);
    }
  }
  return columns;
}

std::string line_report(const std::filesystem::path& folder, const ReportRequest& request,
                        const LocalTime& local) {
  History history(folder);
  Shift shift{history, folder, local, request.period, columns_of(history, request.period, request.columns)};
  const Names names = names_of(shift.columns);
  shift.whole = history.summary(shift.period, names);
  shift.trend = history.trend(shift.period, kPoints, names);
  shift.alarms = history.alarms(shift.period, SIZE_MAX);
  shift.assays = history.assays(shift.period);
  return overview(shift) + states_section(shift) + alarms_section(shift) +
         trends_section(shift, request.columns) + moves_section(shift) + assays_section(shift) +
         labels_section(shift) + pictures_section(shift) + measurements_section(shift);
}

void check_columns(const core::StateFolder& state, const ReportRequest& request) {
  if (request.columns.empty()) return;
  Names known;
  for (const std::string& line : request.lines)
    for (const Column& column : History(state.line(line)).columns())
      if (column.kind == ColumnKind::number) known.push_back(column.name);
  for (const std::string& name : request.columns)
    if (std::ranges::count(known, name) == 0)
      throw std::invalid_argument("no line has a number '" + name + "' to draw" + suggestion(name, known));
}

}  // namespace

std::string Shift::time(double time_s) const {
  const std::string text = local.text(time_s);
  const std::string day = text.substr(0, 10);
  const bool one_day = local.text(period.from_s).starts_with(day) && local.text(period.to_s).starts_with(day);
  return "<time>" + text.substr(one_day ? 11 : 0) + "</time>";
}

std::string duration(double seconds) {
  const long whole_s = std::lround(seconds);
  if (whole_s < 60) return fmt::format("{} s", whole_s);
  if (whole_s < 3600) return fmt::format("{} min {:02} s", whole_s / 60, whole_s % 60);
  const long minutes = std::lround(seconds / 60);
  return fmt::format("{} h {:02} min", minutes / 60, minutes % 60);
}

std::string latest_rows(const std::vector<std::string>& heads, Rows rows, std::size_t word_columns) {
  const std::size_t count = rows.size();
  if (count <= Shift::kMostRows) return html::table(heads, rows, word_columns);
  rows.erase(rows.begin(), rows.end() - Shift::kMostRows);
  return fmt::format("<p class=\"guide\">The last {} of {}:</p>{}", rows.size(), count,
                     html::table(heads, rows, word_columns));
}

std::string shift_report(const core::StateFolder& state, const ReportRequest& request,
                         core::Registry& registry) {
  const Period& period = request.period;
  if (!(period.from_s < period.to_s)) throw std::invalid_argument("the period must end after it starts");
  if (period.to_s - period.from_s > kLongestS || period.from_s < 0 || period.to_s > 1e11)
    throw std::invalid_argument("a report covers at most ten years, from 1970 on");
  check_columns(state, request);
  const LocalTime local(request.time_zone, registry);
  const auto stamp = [&](double time_s) { return local.text(time_s) + " UTC" + local.offset(time_s); };
  std::string page = fmt::format(
      "<!DOCTYPE html>\n<html lang=\"en\"><head><meta charset=\"utf-8\">\n"
      "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; img-src data:; "
      "style-src 'unsafe-inline'\">\n<meta name=\"viewport\" content=\"width=device-width\">\n"
      "<title>Shift report {0}</title><style>{3}</style></head><body>\n"
      "<h1>Shift report</h1><p class=\"guide\">{0} to {1} ({2})</p>\n",
      stamp(period.from_s), stamp(period.to_s), duration(period.to_s - period.from_s), kStyle);
  for (const std::string& line : request.lines) {
    std::string body;
    try {
      body = line_report(state.line(line), request, local);
    } catch (const std::runtime_error& error) {
      if (request.lines.size() == 1) throw;
      body = "<p class=\"attention\">" + html::escaped(error.what()) + "</p>";
    }
    page += fmt::format("<article><h2>{}</h2>\n{}</article>\n", html::escaped(line), body);
  }
  return page + "</body></html>\n";
}

}  // namespace oreflow::history
