#include <fmt/core.h>

#include <algorithm>
#include <list>

#include "learning/parallel.hpp"
#include "learning/scores.hpp"
#include "learning/validation.hpp"

namespace oreflow::core {
namespace {

// To six digits, so that the model can store exactly what was tried.
Setting value_at(const TunedRange& range, const ParamInfo& info, double share) {
  const Range& ends = range.ends;
  const double value = range.logarithmic ? ends.min * std::pow(ends.max / ends.min, share)
                                         : std::lerp(ends.min, ends.max, share);
  return Setting::scalar(
      info.type == "number" ? fmt::format("{:.6g}", value) : std::to_string(std::lround(value)), range.where);
}

// The inner cross-validation of one setting after another. What no setting changes is done once.
class Trials {
 public:
  Trials(const Pipeline& pipeline, const Labels& labels, const Rows& rows, const Procedure& procedure,
         std::vector<TunedRange> ranges)
      : pipeline_(pipeline), labels_(labels), ranges_(std::move(ranges)) {
    const Measured& measured = pipeline.measured();
    const Folds folds =
        make_inner_folds(measured.samples, labels, rows, procedure.split, procedure.tuning.folds);
    const Choices any = choice_at(SearchPoint(ranges_.size()));
    for (int fold = 0; fold < folds.count; ++fold) {
      const Rows training = folds.training(rows, fold, measured);
      const Folds& parts =
          parts_.emplace_back(make_inner_folds(measured.samples, labels, training, folds.split));
      starts_.push_back(pipeline.start_fit(training, parts.of_sample, procedure.run, any));
      tests_.push_back(folds.test(rows, fold, labels));
    }
  }

  std::size_t evaluations() const { return known_.size(); }

  Choices choice_at(const SearchPoint& point) const {
    Choices choice(ranges_.size());
    for (std::size_t i = 0; i < ranges_.size(); ++i)
      choice[i] = {.key = ranges_[i].key,
                   .value = value_at(ranges_[i], *ranges_[i].parameter_of(pipeline_.candidate()), point[i])};
    return choice;
  }

  std::vector<double> errors_at(const std::vector<SearchPoint>& points) {
    std::vector<const double*> places;
    std::vector<std::pair<Choices, double*>> untried;
    for (const SearchPoint& point : points) {
      Choices choice = choice_at(point);
      const auto entry = known_.try_emplace(choice_text(choice));
      places.push_back(&entry.first->second);
      if (entry.second) untried.emplace_back(std::move(choice), &entry.first->second);
    }
    for_each_position(untried.size(),
                      [&](std::size_t i) { *untried[i].second = error_of(untried[i].first); });
    std::vector<double> errors(points.size());
    std::ranges::transform(places, errors.begin(), [](const double* error) { return *error; });
    return errors;
  }

 private:
  double error_of(const Choices& choice) const try {
    std::vector<Prediction> predictions;
    for (std::size_t fold = 0; fold < starts_.size(); ++fold)
      std::ranges::move(pipeline_.predict(pipeline_.finish_fit(starts_[fold], choice), tests_[fold], choice),
                        std::back_inserter(predictions));
    if (predictions.empty()) return HUGE_VAL;
    const Scores scores = score(predictions, labels_.task, labels_.classes.size());
    return labels_.task == Task::classification ? 1 - scores.accuracy : scores.rmse;
  } catch (const std::runtime_error&) {
    return HUGE_VAL;
  }

  const Pipeline& pipeline_;
  const Labels& labels_;
  std::vector<TunedRange> ranges_;
  std::list<Folds> parts_;
  std::vector<Pipeline::Start> starts_;
  std::vector<Rows> tests_;
  std::map<std::string, double> known_;
};

}  // namespace

Tuned tune(const Pipeline& pipeline, const Labels& labels, const Rows& rows, const Procedure& procedure) {
  std::vector<TunedRange> ranges = procedure.tuning.ranges;
  std::erase_if(ranges,
                [&](const TunedRange& range) { return range.parameter_of(pipeline.candidate()) == nullptr; });
  if (ranges.empty()) return {};
  SearchSettings settings = procedure.tuning.settings;
  settings.method = procedure.tuning.methods.front();
  settings.seed += procedure.run;
  Trials trials(pipeline, labels, rows, procedure, ranges);
  Minimum minimum = minimise(settings, ranges.size(), [&](const std::vector<SearchPoint>& points) {
    return trials.errors_at(points);
  });
  return {trials.choice_at(minimum.point), std::move(minimum.curve), trials.evaluations()};
}

}  // namespace oreflow::core
