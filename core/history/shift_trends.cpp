// A line's numbers over a shift.
#include <fmt/core.h>

#include <algorithm>
#include <ctime>
#include <set>

#include "history/shift_sections.hpp"
#include "report/plot.hpp"

namespace oreflow::history {
namespace {

using html::Axis;
using html::Point;

constexpr const char* kPale = "#c5ccd3";

// From the end of a column's name.
std::string unit_of(const std::string& name) {
  constexpr std::array<std::pair<const char*, const char*>, 14> kUnits{{{"_mm_s", "mm/s"},
                                                                        {"_px_s", "px/s"},
                                                                        {"_m_s", "m/s"},
                                                                        {"_per_s", "/s"},
                                                                        {"_mm2", "mm²"},
                                                                        {"_px2", "px²"},
                                                                        {"_mm", "mm"},
                                                                        {"_px", "px"},
                                                                        {"_m", "m"},
                                                                        {"_deg", "°"},
                                                                        {"_s", "s"},
                                                                        {"_hz", "Hz"},
                                                                        {"_pct", "%"},
                                                                        {"_percent", "%"}}};
  for (const auto& [ending, unit] : kUnits)
    if (name.ends_with(ending)) return unit;
  return "";
}

std::string with_unit(std::optional<double> value, const std::string& name) {
  const std::string unit = unit_of(name);
  return html::figure(value.value_or(NAN)) + (!value || unit.empty() ? "" : (unit == "°" ? "" : " ") + unit);
}

bool has_numbers(const Shift& shift, std::size_t column) {
  return shift.whole.columns[column].least.has_value();
}

// A plot labels times on the machine's clock. This much later, it shows the report's.
double clock_shift_s(const Shift& shift) {
  const std::time_t start = std::llround(shift.period.from_s);
  std::tm parts{};
  localtime_r(&start, &parts);
  return shift.local.offset_s(shift.period.from_s) - static_cast<double>(parts.tm_gmtoff);
}

// Means, minima and maxima between two gaps.
using Stretch = std::array<std::vector<Point>, 3>;

void draw(const Stretch& curves, html::Plot& plot) {
  for (const std::size_t curve : {1, 2, 0})
    if (curves[curve].size() > 1) plot.line(curves[curve], curve == 0 ? html::kInk : kPale);
  if (curves[0].size() == 1) plot.dots(curves[0], html::kInk, 1.5);
}

// Means, and unless it is a sparkline the extremes and the assays of that name.
std::string chart(const Shift& shift, std::size_t column, bool sparkline) {
  const std::string& name = shift.columns[column].name;
  const bool is_angle = name.ends_with("_deg");
  const double later_s = clock_shift_s(shift);
  const auto across = [&](Period period) {
    return later_s + std::clamp((period.from_s + period.to_s) / 2, shift.period.from_s, shift.period.to_s);
  };
  Axis up{sparkline ? "" : unit_of(name), sparkline ? Axis::Kind::bare : Axis::Kind::number};
  const double centre = shift.whole.columns[column].mean.number().value_or(0);
  std::vector<Stretch> stretches(1);
  for (const Summary& point : shift.trend) {
    const ColumnSummary& values = point.columns[column];
    const std::optional<double> mean = values.mean.number();
    if (!mean && !stretches.back()[0].empty()) stretches.emplace_back();
    if (!mean) continue;
    const auto add = [&](std::size_t curve, double value) {
      stretches.back()[curve].push_back({across(point.period), value});
      up.include(value);
    };
    add(0, is_angle ? centre + std::remainder(*mean - centre, 360) : *mean);
    if (sparkline || is_angle) continue;
    add(1, values.least.value_or(NAN));
    add(2, values.most.value_or(NAN));
  }
  std::vector<Point> assays;
  for (const Assay& assay : shift.assays)
    if (assay.name == name && !sparkline) assays.push_back({across(assay.period), assay.value});
  for (const Point assay : assays) up.include(assay.y);

  html::Plot plot({"", sparkline ? Axis::Kind::bare : Axis::Kind::clock, shift.period.from_s + later_s,
                   shift.period.to_s + later_s},
                  up, sparkline ? 300 : 440, sparkline ? 30 : 185);
  for (const Stretch& stretch : stretches) draw(stretch, plot);
  plot.rings(assays);
  return plot.svg(html::escaped(name));
}

// What an alarm watches, an assay checks, a model says or a guard sets; then a number of each other node.
Names important_columns(const Shift& shift) {
  constexpr std::size_t kUsual = 6;
  constexpr std::size_t kMost = 12;
  const std::vector<Run> runs = shift.history.runs(shift.period);
  if (runs.empty()) return {};
  std::set<std::string> marked{"estimate"};
  for (const Assay& assay : shift.assays) marked.insert(assay.name);
  for (const auto& [name, node] : runs.back().nodes)
    if (node.type.starts_with("alarm.") && node.site_settings.contains("column"))
      marked.insert(node.site_settings.at("column"));
  Names chosen;
  std::set<std::string> nodes;
  const auto choose = [&](std::size_t most, const auto& is_wanted) {
    for (const Column& column : runs.back().columns) {
      const std::size_t place =
          std::ranges::find(shift.columns, column.name, &ColumnInfo::name) - shift.columns.begin();
      if (chosen.size() == most || place == shift.columns.size() || !has_numbers(shift, place) ||
          !is_wanted(column))
        continue;
      chosen.push_back(column.name);
      nodes.insert(column.node);
    }
  };
  choose(kMost, [&](const Column& column) {
    return marked.contains(column.name) || column.name.ends_with("_applied");
  });
  // Speeds and lengths first, and true ones before those in pixels.
  for (const char* ending : {"_mm_s", "_px_s", "_mm", "_px", ""})
    choose(std::max(kUsual, chosen.size()), [&](const Column& column) {
      return column.name.ends_with(ending) && !nodes.contains(column.node) && column.name != column.node;
    });
  return chosen;
}

}  // namespace

std::string trends_section(const Shift& shift, const Names& charted) {
  std::string figures;
  for (const std::string& name : charted.empty() ? important_columns(shift) : charted) {
    const std::size_t column =
        std::ranges::find(shift.columns, name, &ColumnInfo::name) - shift.columns.begin();
    if (column == shift.columns.size() || !has_numbers(shift, column)) continue;
    figures +=
        fmt::format("<figure><figcaption><b>{}</b>, mean {}</figcaption>{}</figure>", html::escaped(name),
                    with_unit(shift.whole.columns[column].mean.number(), name), chart(shift, column, false));
  }
  if (figures.empty()) return "";
  const Period first = shift.trend.front().period;
  return html::section(
      "Trends",
      fmt::format("Mean, least and most of every {}; rings are assays. Bad values are left out.",
                  first.to_s - first.from_s < 1 ? "moment" : duration(first.to_s - first.from_s)),
      "<div class=\"charts\">" + figures + "</div>");
}

std::string measurements_section(const Shift& shift) {
  Rows rows;
  for (std::size_t column = 0; column < shift.columns.size(); ++column) {
    if (!has_numbers(shift, column)) continue;
    const std::string& name = shift.columns[column].name;
    const ColumnSummary& values = shift.whole.columns[column];
    rows.push_back({html::escaped(name), chart(shift, column, true), with_unit(values.mean.number(), name),
                    with_unit(values.least, name), with_unit(values.most, name)});
  }
  return html::section("All measurements", "",
                       html::table({"column", "trend", "mean", "least", "most"}, rows, 2));
}

}  // namespace oreflow::history
