// The commands that read a line's history.
#include <fmt/format.h>

#include <algorithm>
#include <boost/algorithm/string/split.hpp>
#include <boost/algorithm/string/trim.hpp>
#include <cmath>
#include <oreflow/errors.hpp>
#include <oreflow/waiting.hpp>

#include "cli/commands.hpp"
#include "duration.hpp"
#include "history/database.hpp"
#include "history/export.hpp"
#include "history/shift_report.hpp"
#include "history/typed_period.hpp"
#include "learning/files.hpp"

namespace oreflow::cli {
namespace {

constexpr double kShiftS = 8 * 3600;

const Option kFrom{"from", "TIME", "such as 2026-03-04, 2026-03-04T06:00+01:00, yesterday or 06:00"};
const Option kTo{"to", "TIME", "the end, which is not included"};

// Those named, or else all that have a history.
history::Names chosen_lines(const core::StateFolder& state, const history::Names& named) {
  history::Names kept = state.line_names();
  std::erase_if(kept,
                [&](const std::string& line) { return !exists(state.line(line) / history::kFileName); });
  if (kept.empty())
    throw std::runtime_error("no line has a history in " + state.root().string() +
                             ": lines keep one when they run from a plant file, or with --state or --web");
  for (const std::string& line : named)
    if (std::ranges::count(kept, line) == 0)
      throw UsageError(fmt::format("line '{}' has no history in {}{}", line, state.root().string(),
                                   suggestion(line, kept)));
  return named.empty() ? kept : named;
}

history::Names chosen_columns(const Given& given) {
  history::Names names;
  boost::split(names, given.text("columns"), [](char letter) { return letter == ','; });
  for (std::string& name : names) boost::trim(name);
  std::erase(names, "");
  return names;
}

history::Period chosen_period(const Given& given, const history::LocalTime& local,
                              std::optional<double> usual_s) {
  return history::read_period({given.text("from"), given.text("to"), given.text("last")}, usual_s, local,
                              std::ceil(wall_time_s()));
}

void warn_if_missing(const history::ExportRequest& request, std::uint64_t rows, history::History& past,
                     const history::LocalTime& local, Console& console) {
  const auto all = past.extent();
  const auto detail = past.sample_extent();
  if (!all || !detail) return;
  if (!request.interval_s && std::max(request.period.from_s, all->from_s) < detail->from_s)
    console.log()(LogLevel::warning, "single samples are kept only from " + local.text(detail->from_s) +
                                         ": for earlier times, export means with --every 1min");
  else if (rows == 0)
    console.log()(LogLevel::warning, "no samples in that period: the history runs from " +
                                         local.text(all->from_s) + " to " + local.text(all->to_s));
}

ExitStatus export_command(const Arguments& arguments, Console& console) try {
  const Given& given = arguments.given;
  const core::StateFolder state = state_folder(arguments);
  const history::Names lines = chosen_lines(state, arguments.names);
  if (lines.size() != 1) throw UsageError(fmt::format("name one line: {}", fmt::join(lines, ", ")));
  Installation installation(console, state);
  const history::LocalTime local(given.text("time-zone"), installation.registry);
  history::ExportRequest request{.path = given.has("output") ? given.text("output") : "-",
                                 .period = chosen_period(given, local, std::nullopt),
                                 .columns = chosen_columns(given),
                                 .time_zone = given.text("time-zone"),
                                 .round_intervals = !given.has("from")};
  if (given.has("every")) request.interval_s = core::read_duration_s(given.text("every"));
  history::History past(state.line(lines[0]));
  const std::uint64_t rows = history::export_table(past, request, installation.registry);
  warn_if_missing(request, rows, past, local, console);
  if (request.path != "-") console.print(fmt::format("{}: {} rows", request.path, rows));
  return kDone;
} catch (const std::invalid_argument& error) {
  throw UsageError(error.what());
}

ExitStatus report_command(const Arguments& arguments, Console& console) try {
  const Given& given = arguments.given;
  const std::string path = given.has("output") ? given.text("output") : "-";
  if (path != "-" && !path.ends_with(".html") && !path.ends_with(".htm"))
    throw UsageError("a report is a web page: end its name in .html");
  const core::StateFolder state = state_folder(arguments);
  Installation installation(console, state);
  const std::string zone = given.text("time-zone");
  const history::LocalTime local(zone, installation.registry);
  if (!zone.empty()) {
    // The charts' axes then follow the zone's changes of the clock too.
    setenv("TZ", zone.c_str(), 1);
    tzset();
  }
  const std::string page =
      history::shift_report(state,
                            {chosen_lines(state, arguments.names), chosen_period(given, local, kShiftS),
                             chosen_columns(given), zone},
                            installation.registry);
  if (path == "-") {
    fmt::print("{}", page);
  } else {
    core::replace_file(std::filesystem::absolute(path), page);
    console.print("report: " + path);
  }
  return kDone;
} catch (const std::invalid_argument& error) {
  throw UsageError(error.what());
}

const Registered kExport(
    {.name = "export",
     .operands = "[LINE]",
     .help = "write a line's history as CSV or xlsx",
     .group = Group::plant,
     .shared_options = "output state time-zone",
     .options = {kFrom,
                 kTo,
                 {"last", "DURATION",
                  "up to --to or now, such as 90s, 15min, 8h or 30d (default: everything)"},
                 {"columns", "A,B,...", "by default all that the line's sinks show"},
                 {"every", "DURATION", "a row of means for each such interval (default: every sample)"}},
     .run = export_command});

const Registered kReport({.name = "report",
                          .operands = "[LINE...]",
                          .help = "write a shift report as one web page",
                          .group = Group::plant,
                          .shared_options = "output state time-zone",
                          .options = {kFrom,
                                      kTo,
                                      {"last", "DURATION",
                                       "up to --to or now, such as 12h or 7d (default: 8h)"},
                                      {"columns", "A,B,...", "to chart (default: those that matter most)"}},
                          .run = report_command});

}  // namespace
}  // namespace oreflow::cli
