// What a line has seen: trends, past alarms and pictures, export and the shift report.
#include <fmt/core.h>

#include <oreflow/json.hpp>
#include <oreflow/waiting.hpp>

#include "history/export.hpp"
#include "history/shift_report.hpp"
#include "learning/files.hpp"
#include "temporary_folder.hpp"
#include "web/period.hpp"
#include "web/route.hpp"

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
  const std::vector<history::Summary> steps =
      History(call.folder()).trend(period_of(call.request, kHourS), static_cast<int>(points), names);

  json times = json::array();
  json qualities = json::array();
  for (const history::Summary& step : steps) {
    times.push_back(step.period.from_s);
    qualities.push_back(step.sample_count() > 0 ? json(name_of(step.verdict.quality)) : json());
  }
  json columns = json::object();
  for (std::size_t i = 0; i < names.size(); ++i) {
    json mean = json::array();
    json least = json::array();
    json most = json::array();
    for (const history::Summary& step : steps) {
      const history::ColumnSummary& column = step.columns.at(i);
      mean.push_back(column.mean.vector() != nullptr ? json() : json(column.mean));
      least.push_back(or_null(column.least));
      most.push_back(or_null(column.most));
    }
    columns[names[i]] = {{"mean", std::move(mean)}, {"least", std::move(least)}, {"most", std::move(most)}};
  }
  return json_response({{"step_s", steps.empty() ? 0 : steps[0].period.to_s - steps[0].period.from_s},
                        {"times_s", std::move(times)},
                        {"quality", std::move(qualities)},
                        {"columns", std::move(columns)}});
}

Response alarms(const Call& call) {
  json all = json::array();
  for (const history::PastAlarm& alarm :
       History(call.folder()).alarms(period_of(call.request, 24 * kHourS), 500))
    all.push_back({{"name", alarm.name},
                   {"message", alarm.message},
                   {"raised_s", alarm.raised_s},
                   {"acknowledged_s", or_null(alarm.acknowledged_s)},
                   {"acknowledged_by", alarm.acknowledged_by},
                   {"cleared_s", or_null(alarm.cleared_s)}});
  return json_response({{"alarms", all}});
}

Response past_picture(const Call& call) {
  auto picture = History(call.folder()).picture_near(call.request.number("time_s").value_or(wall_time_s()));
  if (!picture) return {204};
  return {
      200, "image/jpeg", std::move(picture->jpeg), {{"X-Picture", json{{"time_s", picture->time_s}}.dump()}}};
}

Response exported(const Call& call) {
  static const std::map<std::string, std::string> kTypes{
      {"csv", "text/csv; charset=utf-8"},
      {"jsonl", "application/jsonl"},
      {"xlsx", "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"}};
  const Request& request = call.request;
  const auto type = kTypes.find(request.text("format").empty() ? "csv" : request.text("format"));
  if (type == kTypes.end()) throw Refusal(400, "'format' is csv, xlsx or jsonl");
  const core::TemporaryFolder scratch;
  const history::ExportRequest wanted{
      scratch.file("export." + type->first), period_of(request, kHourS), request.list("columns"),
      request.number("interval_s"),          request.text("time_zone"),  call.room.stop.get_token()};
  History history(call.folder());
  auto rows = static_cast<double>(history.summary(wanted.period, {}).sample_count());
  if (wanted.interval_s > 0)
    rows = std::min(rows, (wanted.period.to_s - wanted.period.from_s) / *wanted.interval_s);
  if (rows * static_cast<double>(wanted.columns.empty() ? history.columns().size() : wanted.columns.size()) >
      kMaxExportCells)
    throw Refusal(
        413, "that is too much for a browser: take means over longer intervals, or use `oreflow export`");
  history::export_table(history, wanted, call.room.registry);
  std::string name = core::folder_name(call.line.name) + "." + type->first;
  std::ranges::replace_if(
      name, [](char letter) { return letter == '"' || letter == '\\'; }, '_');
  return {200,
          type->second,
          core::read_bytes(wanted.path),
          {{"Content-Disposition", "attachment; filename=\"" + name + "\""}}};
}

Response report(const Call& call) {
  history::ReportRequest wanted{
      {}, period_of(call.request, 8 * kHourS), call.request.list("columns"), call.request.text("time_zone")};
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
