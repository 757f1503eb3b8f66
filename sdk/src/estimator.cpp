#include <algorithm>
#include <cmath>
#include <oreflow/estimator.hpp>
#include <oreflow/huge_pages.hpp>
#include <oreflow/sampling.hpp>

#include "estimator_scaling.hpp"

namespace oreflow {
namespace {

bool all_finite(std::span<const double> values) {
  return std::ranges::all_of(values, [](double value) { return std::isfinite(value); });
}

}  // namespace

std::size_t Estimator::rows_used(std::size_t rows) const {
  return *max_rows_ ? std::min<std::size_t>(rows, **max_rows_) : rows;
}

void Estimator::fit(const Dataset& data) {
  if (predicts() != data.task)
    throw std::runtime_error(data.task == Task::regression
                                 ? "the target is a number, so it needs a regress node, not a classifier"
                                 : "the target is a class, so it needs a classify node, not a regressor");
  if (data.features.empty()) throw std::runtime_error("there is no feature to learn from");
  std::vector<std::size_t> rows;
  rows.reserve(data.rows);
  for (std::size_t row = 0; row < data.rows; ++row)
    if (learns_from_unlabelled() || is_labelled(data, row)) rows.push_back(row);
  if (rows.empty()) throw std::runtime_error("there is no labelled row to learn from");
  const Novelty novelty(data, rows);
  if (rows_used(rows.size()) < rows.size())
    rows = thinned(rows, rows_used(rows.size()), [&](std::size_t row) {
      return data.task == Task::classification ? data.labels[row] - Dataset::kUnlabelled : 0;
    });

  const std::size_t width = data.features.size();
  const Moments moments = moments_of(data.values, data.features, rows);
  const std::vector<double> gains = gains_of(moments.deviations);
  TrainingSet set{.task = data.task,
                  .shape = {width},
                  .rows = rows.size(),
                  .weights = std::vector<double>(rows.size(), 1)};
  reserve_long(set.values, rows.size() * width);
  set.values.resize(rows.size() * width);
  set.parts.reserve(rows.size());
  for (const std::size_t row : rows) {
    standardise(data.row(row), moments.means.data(), gains.data(), &set.values[set.parts.size() * width]);
    set.parts.push_back(data.parts.empty() ? 0 : data.parts[row]);
  }

  FittedState common{
      .number_entries = {{"input.mean", moments.means}, {"input.deviation", moments.deviations}},
      .text_entries = {{"input.features", data.features}}};
  add_answers(data, rows, set, common);
  novelty.save(common);
  fitted_ = learn(set);
  for (const auto& entry : fitted_.number_entries)
    if (!all_finite(entry.second)) throw std::runtime_error("the fit diverged: try milder parameters");
  fitted_.number_entries.merge(common.number_entries);
  fitted_.text_entries.merge(common.text_entries);
}

void Estimator::save(FittedState& state) const { state = fitted_; }

void Estimator::load(const FittedState& state) {
  for (const auto& entry : state.number_entries)
    if (!all_finite(entry.second)) throw std::runtime_error("the model's '" + entry.first + "' is damaged");
  features_ = state.texts("input.features");
  if (features_.empty()) throw std::runtime_error("the model has no features");
  means_ = state.numbers("input.mean", features_.size());
  gains_ = gains_of(state.numbers("input.deviation", features_.size()));
  novelty_ = Novelty(state, features_.size());
  predictor_ = restore(state, {features_.size(), load_answers(state)});
}

void Estimator::prepare(Setup& setup) { reader_ = FeatureReader(features_, setup.input_columns); }

Record Estimator::operator()(const Record& record, Context& context) const {
  if (!predictor_) throw Fatal("the node is not trained: give a model");
  std::vector<double> values(features_.size());
  reader_.read(record, values);

  const auto is_empty = [](double value) { return std::isnan(value); };
  if (const auto gap = std::ranges::find_if(values, is_empty); gap != values.end()) {
    if (std::ranges::all_of(values, is_empty)) {
      context.flag(Quality::uncertain, "no prediction: every input is empty");
      return {};
    }
    const bool more = std::any_of(gap + 1, values.end(), is_empty);
    context.flag(Quality::uncertain, "training mean used for empty " + features_[gap - values.begin()] +
                                         (more ? " and others" : ""));
  }
  if (const auto finding = novelty_.check(values))
    context.flag(Quality::uncertain, "unlike the training data: " + features_[finding->feature] +
                                         (finding->high ? " is too high" : " is too low"));

  standardise(values, means_.data(), gains_.data(), values.data());
  const std::vector<double> outputs = predictor_(values);
  if (!all_finite(outputs)) throw std::runtime_error("the model gives no number for these inputs");
  return describe(outputs);
}

bool Classifier::is_labelled(const Dataset& data, std::size_t row) const {
  return data.labels[row] != Dataset::kUnlabelled;
}

void Classifier::add_answers(const Dataset& data, std::span<const std::size_t> rows, TrainingSet& set,
                             FittedState& state) const {
  set.shape.outputs = data.classes.size();
  std::vector<double> counts(data.classes.size());
  double labelled = 0;
  set.labels.reserve(rows.size());
  for (const std::size_t row : rows) {
    set.labels.push_back(data.labels[row]);
    if (!is_labelled(data, row)) continue;
    ++counts.at(data.labels[row]);
    ++labelled;
  }
  if (counts.size() < 2) throw std::runtime_error("a classifier needs at least two classes");
  if (const auto none = std::ranges::find(counts, 0); none != counts.end())
    throw std::runtime_error("the class '" + data.classes[none - counts.begin()] + "' has no row");
  for (std::size_t row = 0; *balance_ && row < set.rows; ++row)
    if (set.labels[row] != Dataset::kUnlabelled)
      set.weights[row] = labelled / static_cast<double>(counts.size()) / counts[set.labels[row]];
  state.text_entries["output.classes"] = data.classes;
}

std::size_t Classifier::load_answers(const FittedState& state) {
  classes_ = state.texts("output.classes");
  if (classes_.size() < 2) throw std::runtime_error("the model has fewer than two classes");
  return classes_.size();
}

Record Classifier::describe(std::span<const double> outputs) const {
  if (outputs.size() < classes_.size()) throw std::logic_error("the predictor must score every class");
  const std::span<const double> probabilities = outputs.first(classes_.size());
  const auto best = std::ranges::max_element(probabilities);
  return {{confidence_, std::clamp(*best, 0.0, 1.0)}, {class_, classes_[best - probabilities.begin()]}};
}

bool Regressor::is_labelled(const Dataset& data, std::size_t row) const {
  return !std::isnan(data.targets[row]);
}

void Regressor::add_answers(const Dataset& data, std::span<const std::size_t> rows, TrainingSet& set,
                            FittedState& state) const {
  const Moments moments = moments_of(data.targets, {&data.target, 1}, rows);
  const double gain = gains_of(moments.deviations)[0];
  set.targets.reserve(rows.size());
  for (const std::size_t row : rows) set.targets.push_back((data.targets[row] - moments.means[0]) * gain);
  state.number_entries["output.mean"] = moments.means;
  state.number_entries["output.deviation"] = moments.deviations;
}

std::size_t Regressor::load_answers(const FittedState& state) {
  mean_ = state.number("output.mean");
  deviation_ = state.number("output.deviation");
  return 1;
}

Record Regressor::describe(std::span<const double> outputs) const {
  if (outputs.empty()) throw std::logic_error("the predictor must give an estimate");
  return {{estimate_, mean_ + deviation_ * outputs[0]}};
}

}  // namespace oreflow
