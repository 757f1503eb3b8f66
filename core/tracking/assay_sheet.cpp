#include "tracking/assay_sheet.hpp"

#include <algorithm>
#include <oreflow/errors.hpp>

#include "learning/label_sheet.hpp"

namespace oreflow::tracking {
namespace {

namespace fs = std::filesystem;

constexpr const char* kWho = "the laboratory's sheet";

// To the millisecond, as the history keeps it.
std::tuple<std::string, long long, long long> identity(const history::Assay& assay) {
  return {assay.name, std::llround(1000 * assay.period.from_s), std::llround(1000 * assay.period.to_s)};
}

}  // namespace

std::vector<history::Assay> AssaySheet::read(TableReader& reader) const {
  const Table table = reader.read(options_.table, options_.reading);
  std::vector<history::Assay> assays;
  for (const TableColumn& column : table.columns) {
    if (column.kind != TableColumn::Kind::number || column.name == "frame" || table.lines.empty()) continue;
    core::LabelOptions options = options_;
    options.target = column.name;
    const core::LabelSheet sheet(table, reader, options, "",
                                 [](LogLevel /*level*/, const std::string& /*note*/) {});
    for (const core::Stretch& stretch : sheet.clock_stretches(Task::regression))
      assays.push_back({0, column.name, column.numbers[stretch.row], {stretch.start_s, stretch.end_s}, kWho});
  }
  return assays;
}

void AssaySheet::copy_to(history::History& history, TableReader& reader) {
  std::error_code absent;
  const std::pair now(fs::last_write_time(options_.table, absent), fs::file_size(options_.table, absent));
  if (seen_ == now && error_.empty()) return;
  std::vector<history::Assay> assays;
  try {
    assays = read(reader);
  } catch (const std::exception&) {
    error_ = current_error();
    return;
  }
  history.save(assays);
  std::set<decltype(identity({}))> current;
  history::Period span{HUGE_VAL, -HUGE_VAL};
  for (const history::Assay& assay : assays) {
    current.insert(identity(assay));
    span = {std::min(span.from_s, assay.period.to_s), std::max(span.to_s, assay.period.to_s)};
  }
  constexpr double kRoundingS = 0.001;
  if (!assays.empty())
    for (const history::Assay& old : history.assays({span.from_s - kRoundingS, span.to_s}))
      if (old.who == kWho && !current.contains(identity(old))) history.remove_assay(old.id);
  seen_ = now;
  assays_ = assays.size();
  error_.clear();
}

}  // namespace oreflow::tracking
