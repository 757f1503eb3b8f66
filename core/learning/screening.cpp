#include <algorithm>

#include "learning/validation.hpp"

namespace oreflow::core {
namespace {

// Interpolated between neighbours, as spreadsheets and NumPy do.
double quantile(const std::vector<double>& sorted, double share) {
  const double place = share * static_cast<double>(sorted.size() - 1);
  const auto below = static_cast<std::size_t>(place);
  return std::lerp(sorted[below], sorted[std::min(below + 1, sorted.size() - 1)], place - std::floor(place));
}

// A column that is mostly one value has no box, and marks nothing.
void mark_outliers(const std::vector<std::size_t>& members, const std::function<double(std::size_t)>& value,
                   double whisker, std::vector<bool>& outlying) {
  std::vector<double> sorted;
  for (const std::size_t i : members)
    if (!std::isnan(value(i))) sorted.push_back(value(i));
  if (sorted.empty()) return;
  std::ranges::sort(sorted);
  const double low = quantile(sorted, 0.25);
  const double high = quantile(sorted, 0.75);
  const double reach = whisker * (high - low);
  for (const std::size_t i : members)
    if (reach > 0 && (value(i) < low - reach || value(i) > high + reach)) outlying[i] = true;
}

}  // namespace

Rows screened(const Pipeline& pipeline, const Labels& labels, const Rows& rows, double whisker) {
  Rows usable = rows;
  std::erase_if(usable, [&](std::size_t row) { return !pipeline.can_use(row); });
  const Dataset data = pipeline.inputs(usable);
  std::map<int, std::vector<std::size_t>> groups;
  for (std::size_t i = 0; i < data.rows; ++i) groups[data.labels.empty() ? 0 : data.labels[i]].push_back(i);
  std::vector<bool> outlying(data.rows);
  for (const auto& group : groups) {
    for (std::size_t feature = 0; feature < data.features.size(); ++feature)
      mark_outliers(
          group.second, [&](std::size_t i) { return data.row(i)[feature]; }, whisker, outlying);
    if (labels.task == Task::regression)
      mark_outliers(
          group.second, [&](std::size_t i) { return data.targets[i]; }, whisker, outlying);
  }
  if (2 * static_cast<std::size_t>(std::count(outlying.begin(), outlying.end(), true)) > data.rows)
    throw std::runtime_error("the box plots would screen out most rows: raise `learn.screen`, or remove it");
  Rows kept = rows;
  std::erase_if(kept, [&](std::size_t row) {
    const auto place = std::ranges::lower_bound(usable, row);
    return place != usable.end() && *place == row && outlying[place - usable.begin()];
  });
  return kept;
}

}  // namespace oreflow::core
