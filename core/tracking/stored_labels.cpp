#include "tracking/stored_labels.hpp"

#include <algorithm>

#include "registry/services.hpp"

namespace oreflow::tracking {

std::unique_ptr<TableReader> table_reader(core::Registry& registry) {
  return core::make_service<TableReader>(registry, "table");
}

std::vector<history::Assay> stored_assays(history::History& history, TableReader& reader,
                                          std::optional<double> interval_s, history::Period period) {
  constexpr double kGrabS = 600;
  std::vector<history::Assay> assays = history.assays(period);
  std::ranges::stable_sort(assays, {}, [](const history::Assay& assay) { return assay.period.to_s; });
  std::map<std::string, std::string> names;
  std::map<std::string, double> ends_s;
  for (history::Assay& assay : assays) {
    if (!names.contains(assay.name)) names[assay.name] = reader.column_name(assay.name);
    assay.name = names[assay.name];
    history::Period& own = assay.period;
    double& before_s = ends_s.try_emplace(assay.name, history::Period().from_s).first->second;
    if (own.from_s == own.to_s) own.from_s = std::max(own.to_s - interval_s.value_or(kGrabS), before_s);
    before_s = own.to_s;
  }
  std::erase_if(assays, [](const history::Assay& assay) { return assay.period.from_s == assay.period.to_s; });
  return assays;
}

history::Period window_ends(history::Period period, std::optional<double> window_s) {
  if (!window_s) return period;
  // Wide enough to hold an answer, of which there are 60 to a window and at most one a second is kept.
  const double margin_s = std::max(*window_s / 60, 1.0);
  return {std::min(period.from_s + *window_s, period.to_s) - margin_s, period.to_s + margin_s};
}

}  // namespace oreflow::tracking
