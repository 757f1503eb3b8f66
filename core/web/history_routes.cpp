// What a line has seen: trends, past alarms and pictures, export and the shift report.
#include <fmt/core.h>
#include <sys/mman.h>

#include <oreflow/waiting.hpp>

#include "duration.hpp"
#include "history/export.hpp"
#include "history/shift_report.hpp"
#include "learning/files.hpp"
#include "temporary_folder.hpp"
#include "web/period.hpp"
#include "web/route.hpp"
#include "web/trend_text.hpp"

namespace oreflow::web {
namespace {

using history::History;

constexpr double kHourS = 3600;
constexpr std::size_t kMaxTrendColumns = 16;
constexpr double kMaxExportCells = 3e6;

Response trend(const Call& call) {
  const history::Names names = call.request.list("columns");
  if (names.empty() || names.size() > kMaxTrendColumns)
    throw Refusal(400, fmt::format("name 1 to {} columns", kMaxTrendColumns));
  const double points =
      std::clamp<double>(call.request.number("points").value_or(600), 1, History::kMaxPoints);
  const history::Period period = period_of(call, kHourS, {"columns", "points"});
  return {200, "application/json",
          trend_text(call.history()->trend(period, static_cast<int>(points), names), names)};
}

Response alarms(const Call& call) {
  json all = json::array();
  for (const history::PastAlarm& alarm : call.history()->alarms(period_of(call, 24 * kHourS), 500))
    all.push_back({{"name", alarm.name},
                   {"message", alarm.message},
                   {"raised_s", alarm.raised_s},
                   {"acknowledged_s", or_null(alarm.acknowledged_s)},
                   {"acknowledged_by", alarm.acknowledged_by},
                   {"cleared_s", or_null(alarm.cleared_s)}});
  return json_response({{"alarms", all}});
}

Response past_picture(const Call& call) {
  auto picture = call.history()->picture_near(call.request.number("time_s").value_or(wall_time_s()));
  if (!picture) return {204};
  return {
      200, "image/jpeg", std::move(picture->jpeg), {{"X-Picture", json{{"time_s", picture->time_s}}.dump()}}};
}

std::string exported_bytes(History& history, history::ExportRequest wanted, core::Registry& registry) {
  const auto by_way_of = [&](std::string path) {
    wanted.path = std::move(path);
    history::export_table(history, wanted, registry);
    return core::read_bytes(wanted.path);
  };
  if (wanted.format == "xlsx") {
    wanted.format = "auto";
    return by_way_of(core::TemporaryFolder().file("export.xlsx"));
  }
  // A file on a disk would be synced before it is sent.
  const Descriptor memory(memfd_create("export", MFD_CLOEXEC), "a file in memory");
  return by_way_of(fmt::format("/proc/self/fd/{}", memory.get()));
}

Response exported(const Call& call) {
  static const std::map<std::string, std::string> kTypes{
      {"csv", "text/csv; charset=utf-8"},
      {"jsonl", "application/jsonl"},
      {"xlsx", "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"}};
  const Request& request = call.request;
  const auto type = kTypes.find(request.text("format").empty() ? "csv" : request.text("format"));
  if (type == kTypes.end()) throw Refusal(400, "'format' is csv, xlsx or jsonl");
  history::ExportRequest wanted{
      .format = type->first,
      .period = period_of(call, kHourS, {"format", "columns", "every", "interval_s"}),
      .columns = request.list("columns"),
      .interval_s = request.number("interval_s"),
      .time_zone = request.text("time_zone"),
      .stop = call.room.stop.get_token(),
      .round_intervals = request.text("from").empty() && request.text("from_s").empty()};
  if (!request.text("every").empty()) wanted.interval_s = core::read_duration_s(request.text("every"));
  const std::shared_ptr<History> history = call.history();
  auto rows = static_cast<double>(history->summary(wanted.period, {}).sample_count());
  if (wanted.interval_s > 0)
    rows = std::min(rows, (wanted.period.to_s - wanted.period.from_s) / *wanted.interval_s);
  if (rows * static_cast<double>(wanted.columns.empty() ? history->columns().size() : wanted.columns.size()) >
      kMaxExportCells)
    throw Refusal(
        413, "that is too much for a browser: take means over longer intervals, or use `oreflow export`");
  std::string name = core::folder_name(call.line.name) + "." + type->first;
  std::ranges::replace_if(
      name, [](char letter) { return letter == '"' || letter == '\\'; }, '_');
  return {200,
          type->second,
          exported_bytes(*history, wanted, call.room.registry),
          {{"Content-Disposition", "attachment; filename=\"" + name + "\""}}};
}

Response report(const Call& call) {
  history::ReportRequest wanted{{},
                                period_of(call, 8 * kHourS, {"columns"}),
                                call.request.list("columns"),
                                call.request.text("time_zone")};
  if (!call.line.name.empty())
    wanted.lines.push_back(call.line.name);
  else
    for (const core::LineSpec& spec : call.room.desk.lines()) wanted.lines.push_back(spec.name);
  return {200,
          "text/html; charset=utf-8",
          history::shift_report(call.room.desk.state(), wanted, call.room.registry),
          {{"Content-Security-Policy",
            "default-src 'none'; style-src 'unsafe-inline'; img-src data:; frame-ancestors 'self'; "
            "base-uri 'none'; form-action 'none'"}}};
}

const Routes kRoutes{{"GET", "api/lines/{line}/trend", Access::viewer, trend},
                     {"GET", "api/lines/{line}/alarms", Access::viewer, alarms},
                     {"GET", "api/lines/{line}/past-picture", Access::viewer, past_picture},
                     {"GET", "api/lines/{line}/export", Access::viewer, exported, true},
                     {"GET", "api/lines/{line}/report", Access::viewer, report, true},
                     {"GET", "api/report", Access::viewer, report, true}};

}  // namespace
}  // namespace oreflow::web
