#include <fmt/format.h>

#include <algorithm>

#include "learning/label_sheet.hpp"

namespace oreflow::core {
namespace {

constexpr double kRoundingS = 1e-4;

// Sorted, with one row for each assay: a value that fills every row until the next assay counts once.
std::vector<Stretch> moments(const std::vector<std::size_t>& rows, const std::vector<double>& at, Task task,
                             const Matches& matches) {
  std::vector<Stretch> all;
  for (const std::size_t row : rows)
    if (!std::isnan(at[row])) all.push_back({at[row], at[row], row});
  std::ranges::stable_sort(all, {}, &Stretch::start_s);
  if (task == Task::classification) return all;
  const auto value = [&](const Stretch& stretch) { return matches.values[stretch.row]; };
  // A sheet that is mostly blank has its assays at the rows that are not.
  if (2 * static_cast<std::size_t>(std::ranges::count(all, Cell(), value)) > all.size())
    std::erase_if(all, [&](const Stretch& stretch) { return value(stretch).empty(); });
  std::vector<Stretch> changes = all;
  const auto same = [&](const Stretch& a, const Stretch& b) { return value(a) == value(b); };
  changes.erase(std::unique(changes.begin(), changes.end(), same), changes.end());
  return 2 * changes.size() <= all.size() ? changes : all;
}

std::vector<Stretch> unsorted_stretches(const std::vector<std::size_t>& rows, const SheetTimes& times,
                                        const LabelOptions& options, Task task, const Matches& matches) {
  std::vector<Stretch> stretches;
  if (times.start != nullptr) {
    for (const std::size_t row : rows)
      if ((*times.start)[row] < (*times.end)[row])
        stretches.push_back({(*times.start)[row], (*times.end)[row], row});
    return stretches;
  }
  stretches = moments(rows, *times.at, task, matches);
  std::vector<double> gaps_s;
  for (std::size_t i = 1; i < stretches.size(); ++i)
    if (stretches[i].end_s > stretches[i - 1].end_s)
      gaps_s.push_back(stretches[i].end_s - stretches[i - 1].end_s);
  if (gaps_s.empty() && !options.interval_s)
    throw std::runtime_error(matches.origin + " has only one time: give --interval");
  const double length_s = options.interval_s ? *options.interval_s : median(gaps_s);
  for (std::size_t i = 0; i < stretches.size(); ++i) {
    Stretch& stretch = stretches[i];
    if (task == Task::classification && !options.interval_s)
      stretch.end_s = i + 1 < stretches.size() ? stretches[i + 1].start_s : stretch.start_s + length_s;
    else
      stretch.start_s = std::max(stretch.end_s - length_s, i > 0 ? stretches[i - 1].end_s : -HUGE_VAL);
  }
  return stretches;
}

// Infinite where there are no two times.
double usual_step_s(const std::vector<Sample>& samples, const Rows& rows) {
  std::vector<double> steps_s;
  for (std::size_t i = 1; i < rows.size(); ++i)
    if (samples[rows[i]].time_s && samples[rows[i - 1]].time_s)
      steps_s.push_back(std::abs(*samples[rows[i]].time_s - *samples[rows[i - 1]].time_s));
  return steps_s.empty() ? HUGE_VAL : median(steps_s);
}

}  // namespace

std::vector<Stretch> stretches_of(const std::vector<std::size_t>& rows, const SheetTimes& times,
                                  const LabelOptions& options, Task task, const Matches& matches) {
  std::vector<Stretch> stretches = unsorted_stretches(rows, times, options, task, matches);
  std::erase_if(stretches, [](const Stretch& stretch) { return stretch.start_s == stretch.end_s; });
  std::ranges::stable_sort(stretches, {}, &Stretch::start_s);
  return stretches;
}

void match_by_time(const std::vector<Sample>& samples, const RowGroup& group, const SheetTimes& times,
                   const LabelOptions& options, Task task, Matches& matches) {
  const std::vector<Stretch> stretches = stretches_of(group.rows, times, options, task, matches);
  if (stretches.empty()) return;
  std::vector<double> lengths_s;
  lengths_s.reserve(stretches.size());
  for (const Stretch& stretch : stretches) lengths_s.push_back(stretch.end_s - stretch.start_s);
  const double length_s = median(lengths_s);
  // With one sample to an assay there is nothing to average, and one with the assay's own stamp is its.
  const bool one_each = usual_step_s(samples, group.samples) > length_s * 3 / 4;
  const bool stamped_at_end = times.start == nullptr && (task == Task::regression || options.interval_s);
  const double early_s = one_each && stamped_at_end ? kRoundingS : 0;
  double latest_s = -HUGE_VAL;
  for (const std::size_t i : group.samples) {
    if (!samples[i].time_s) continue;
    if (!samples[i].wall_clock && std::exchange(latest_s, *samples[i].time_s) > *samples[i].time_s)
      throw std::runtime_error(fmt::format(
          "{}: time starts again at {}, so times alone are ambiguous: add a column that names the clip",
          matches.origin, samples[i].source));
    const double sampled_s = *samples[i].time_s + options.lag_s.value_or(0) - early_s;
    const auto after = std::ranges::upper_bound(stretches, sampled_s, {}, &Stretch::start_s);
    if (after != stretches.begin() && sampled_s < std::prev(after)->end_s)
      matches.entry_of[i] = std::prev(after)->row;
  }
  if (task == Task::regression && !one_each) matches.window_s = length_s;
}

}  // namespace oreflow::core
