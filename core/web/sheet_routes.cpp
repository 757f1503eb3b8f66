// Assays from the laboratory's sheet.
#include <fmt/format.h>

#include <boost/algorithm/string/replace.hpp>

#include "learning/files.hpp"
#include "temporary_folder.hpp"
#include "tracking/assay_sheet.hpp"
#include "tracking/stored_labels.hpp"
#include "web/route.hpp"

namespace oreflow::web {
namespace {

constexpr std::size_t kMaxSheetBytes = 8 << 20;
constexpr std::size_t kMaxColumns = 64;
constexpr std::size_t kMaxCells = 250'000;

struct Sheet {
  std::vector<history::Assay> assays;
  json columns = json::array();
  std::vector<std::string> notes;
};

core::LabelOptions options_of(const Request& request, const std::string& path) {
  return {.table = path,
          .interval_s = request.number("interval_s"),
          .reading = {.sheet = request.text("sheet"),
                      .date_order = request.text("date_order"),
                      .decimal = request.text("decimal"),
                      .time_zone = request.text("time_zone"),
                      .keep_texts = true}};
}

Sheet read_sheet(const Call& call, const core::LabelOptions& options) {
  const auto reader = tracking::table_reader(call.room.registry);
  const Table table = reader->read(options.table, options.reading);
  if (table.columns.size() > kMaxColumns || table.columns.size() * table.lines.size() > kMaxCells)
    throw std::runtime_error(fmt::format("{} is past the limit of {} columns and {} cells", options.table,
                                         kMaxColumns, kMaxCells));

  Sheet sheet{.notes = table.notes};
  const std::vector<std::string> wanted = call.request.list("columns");
  for (history::Assay& assay : tracking::AssaySheet(options).read(*reader)) {
    if (!wanted.empty() && std::ranges::count(wanted, assay.name) == 0) continue;
    if (sheet.columns.empty() || sheet.columns.back()["name"] != assay.name)
      sheet.columns.push_back({{"name", assay.name}, {"count", 0}, {"from_s", assay.period.from_s}});
    json& column = sheet.columns.back();
    column.update({{"count", column["count"].get<int>() + 1},
                   {"to_s", assay.period.to_s},
                   {"last_value", assay.value}});
    assay.who = call.person->name;
    sheet.assays.push_back(std::move(assay));
  }
  if (sheet.assays.empty()) throw std::runtime_error(options.table + " holds no column of numbers to load");
  return sheet;
}

Response upload(const Call& call) {
  const Request& request = call.request;
  const std::string name = request.text("name").substr(0, 200);
  const std::string extension = lower_case(std::filesystem::path(name).extension());
  if (extension != ".csv" && extension != ".xlsx" && extension != ".tsv" && extension != ".txt")
    throw Refusal(400, "'name' must be that of a .csv, .tsv, .txt or .xlsx file");
  if (request.number("interval_s").value_or(1) <= 0) throw Refusal(400, "'interval_s' must be above 0");
  const core::TemporaryFolder scratch;
  const std::string path = scratch.file("sheet" + extension);
  core::replace_file(path, request.body);
  Sheet sheet;
  try {
    sheet = read_sheet(call, options_of(request, path));
  } catch (const std::runtime_error& error) {
    throw Refusal(400, boost::replace_all_copy(std::string(error.what()), path, name));
  }
  for (std::string& note : sheet.notes) boost::replace_all(note, path, name);
  const bool saves = request.text("preview").empty();
  if (saves) {
    history::History(call.folder()).save(sheet.assays);
    call.audit("sheet", fmt::format("loaded {} assays from {}", sheet.assays.size(), name),
               {{"columns", sheet.columns}});
  }
  return json_response(
      {{"saved", saves ? sheet.assays.size() : 0}, {"columns", sheet.columns}, {"notes", sheet.notes}});
}

const Routes kRoutes{
    {"POST", "api/lines/{line}/assays/sheet", Access::plant_operator, upload, true, kMaxSheetBytes}};

}  // namespace
}  // namespace oreflow::web
