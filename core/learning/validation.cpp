#include "learning/validation.hpp"

#include <tbb/parallel_for.h>

#include <algorithm>

#include "learning/scores.hpp"

namespace oreflow::core {
namespace {

const Pipeline& best_of(std::span<const Pipeline> candidates, const Labels& labels, const Rows& rows,
                        const Folds& folds, int run) {
  if (candidates.size() == 1) return candidates[0];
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
  std::size_t best = 0;
  for (std::size_t i = 1; i < scores.size(); ++i)
    if (scores[i] && (!scores[best] || is_better(*scores[i], *scores[best], labels.task))) best = i;
  return candidates[best];
}

}  // namespace

void for_each_position(std::size_t count, const std::function<void(std::size_t)>& action) {
  std::vector<std::exception_ptr> failures(count);
  const auto guarded = [&](std::size_t i) {
    try {
      action(i);
    } catch (...) {
      failures[i] = std::current_exception();
    }
  };
  tbb::parallel_for(std::size_t{0}, count, guarded, tbb::simple_partitioner());
  for (const std::exception_ptr& failure : failures)
    if (failure) std::rethrow_exception(failure);
}

Choices Fit::choice() const {
  Choices all = pipeline->candidate().choice;
  all.insert(all.end(), tuned.choice.begin(), tuned.choice.end());
  return all;
}

Fit search_and_fit(std::span<const Pipeline> candidates, const Labels& labels, const Rows& rows,
                   const Procedure& procedure) {
  const Rows kept = procedure.screen ? screened(candidates[0], labels, rows, *procedure.screen) : rows;
  const Folds inner = make_inner_folds(candidates[0].measured().samples, labels, kept, procedure.split);
  const Pipeline& best = best_of(candidates, labels, kept, inner, procedure.run);
  Fit fit{
      .pipeline = &best, .tuned = tune(best, labels, kept, procedure), .screened = rows.size() - kept.size()};
  fit.nodes = best.fit(kept, inner.of_sample, procedure.run, fit.tuned.choice);
  return fit;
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
    for (Prediction& prediction : by_fold[fold]) prediction.fold = fold;
  });
  for (auto& predictions : by_fold)
    std::ranges::move(predictions, std::back_inserter(validation.predictions));
  std::ranges::sort(validation.predictions, {}, &Prediction::row);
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
