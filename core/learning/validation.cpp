#include "learning/validation.hpp"

#include <algorithm>
#include <oreflow/huge_pages.hpp>
#include <oreflow/sampling.hpp>

#include "learning/parallel.hpp"
#include "learning/scores.hpp"

namespace oreflow::core {
namespace {

// Positions of those that can be fitted, best first; or else of the first, which will say why it cannot.
std::vector<std::size_t> ranked(std::span<const Pipeline> candidates, const Labels& labels, const Rows& rows,
                                const Folds& folds, int run) {
  if (candidates.size() == 1) return {0};
  std::vector<std::optional<Scores>> scores(candidates.size());
  for_each_position(candidates.size(), [&](std::size_t i) {
    try {
      const Validation tried =
          cross_validate(candidates.subspan(i, 1), labels, rows, folds, {folds.split, run});
      if (!tried.predictions.empty())
        scores[i] = score(tried.predictions, labels.task, labels.classes.size());
    } catch (const std::runtime_error&) {
      scores[i].reset();
    }
  });
  std::vector<std::size_t> order = all_rows(candidates.size());
  std::erase_if(order, [&](std::size_t i) { return !scores[i]; });
  std::ranges::stable_sort(
      order, [&](std::size_t a, std::size_t b) { return is_better(*scores[a], *scores[b], labels.task); });
  return order.empty() ? std::vector<std::size_t>{0} : order;
}

std::vector<Prediction> in_order(const std::vector<std::vector<Prediction>>& by_fold, const Rows& rows,
                                 const Folds& folds) {
  std::vector<Prediction> predictions;
  reserve_long(predictions, rows.size());
  std::vector<std::size_t> taken(by_fold.size());
  for (const std::size_t row : rows) {
    const int fold = folds.of_sample[row];
    if (fold != Folds::kNever && taken[fold] < by_fold[fold].size() && by_fold[fold][taken[fold]].row == row)
      predictions.emplace_back(by_fold[fold][taken[fold]++]).fold = fold;
  }
  return predictions;
}

}  // namespace

Choices Fit::choice() const {
  Choices all = pipeline->candidate().choice;
  all.insert(all.end(), tuned.choice.begin(), tuned.choice.end());
  return all;
}

Rows sample_of(std::span<const Pipeline> candidates, const Labels& labels, const Rows& rows,
               std::size_t most) {
  if (rows.size() <= most || std::ranges::any_of(candidates, &Pipeline::keeps_state)) return rows;
  Rows labelled;
  Rows others;
  labelled.reserve(rows.size());
  for (const std::size_t row : rows)
    if (std::ranges::any_of(candidates, [&](const Pipeline& candidate) { return candidate.can_use(row); }))
      (labels.has(row) ? labelled : others).push_back(row);
  Rows sample = thinned(labelled, most, [&](std::size_t row) {
    return labels.task == Task::classification ? static_cast<std::size_t>(labels.truth[row]) : 0;
  });
  for (const std::size_t position : spread_sample(others.size(), most)) sample.push_back(others[position]);
  std::ranges::sort(sample);
  return sample;
}

Fit search_and_fit(std::span<const Pipeline> candidates, const Labels& labels, const Rows& rows,
                   const Procedure& procedure) {
  const Rows inliers = procedure.screen ? screened(candidates[0], labels, rows, *procedure.screen) : Rows();
  const Rows& kept = procedure.screen ? inliers : rows;
  const Folds inner = make_inner_folds(candidates[0].measured().samples, labels, kept, procedure.split);
  const bool searches = candidates.size() > 1 || !procedure.tuning.ranges.empty();
  const Rows sample = searches ? sample_of(candidates, labels, kept, procedure.search_rows) : Rows();
  const std::vector<std::size_t> order = ranked(candidates, labels, sample, inner, procedure.run);
  // What took a sample may still refuse all the rows.
  for (std::size_t place = 0;; ++place) {
    const Pipeline& best = candidates[order[place]];
    try {
      Fit fit{.pipeline = &best,
              .tuned = tune(best, labels, sample, procedure),
              .screened = rows.size() - kept.size()};
      fit.nodes = best.fit(kept, inner.of_sample, procedure.run, fit.tuned.choice);
      return fit;
    } catch (const std::runtime_error&) {
      if (place + 1 == order.size()) throw;
    }
  }
}

Validation cross_validate(std::span<const Pipeline> candidates, const Labels& labels, const Rows& rows,
                          const Folds& folds, const Procedure& procedure) {
  // The farthest reach of any candidate's windows keeps them all apart.
  const Measured& farthest =
      std::ranges::max_element(candidates, {}, [](const Pipeline& candidate) {
        return std::pair(candidate.measured().lookback_samples, candidate.measured().lookback_s);
      })->measured();
  Validation validation{.fits = std::vector<Fit>(folds.count)};
  std::vector<std::vector<Prediction>> by_fold(folds.count);
  for_each_position(folds.count, [&](std::size_t position) {
    const int fold = static_cast<int>(position);
    Fit& fit = validation.fits[fold] =
        search_and_fit(candidates, labels, folds.training(rows, fold, farthest), procedure);
    by_fold[fold] =
        fit.pipeline->predict(std::exchange(fit.nodes, {}), folds.test(rows, fold, labels), fit.tuned.choice);
  });
  validation.predictions = in_order(by_fold, rows, folds);
  return validation;
}

double trivial_answer(const Labels& labels, const Rows& rows) {
  std::vector<std::size_t> votes(labels.classes.size());
  double sum = 0;
  double count = 0;
  for (const std::size_t row : rows) {
    if (!labels.has(row)) continue;
    if (!votes.empty()) ++votes[static_cast<std::size_t>(labels.truth[row])];
    sum += labels.truth[row];
    ++count;
  }
  return votes.empty() ? sum / count : static_cast<double>(std::ranges::max_element(votes) - votes.begin());
}

}  // namespace oreflow::core
