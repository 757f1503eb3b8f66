#include "learning/judge.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <ctime>
#include <oreflow/estimator.hpp>
#include <oreflow/sampling.hpp>

#include "graph/plant.hpp"
#include "learning/parallel.hpp"
#include "learning/scores.hpp"
#include "learning/serving.hpp"
#include "learning/validation.hpp"

namespace oreflow::core {
namespace {

constexpr std::size_t kMaxReasons = 20;
constexpr std::size_t kMostStoredLabels = 10'000;

std::map<std::string, std::size_t> left_out(const Study& study, const Pipeline& pipeline,
                                            const std::vector<Prediction>& predictions,
                                            const Folds* folds = nullptr) {
  std::map<std::string, std::size_t> reasons;
  if (study.outside_intervals > 0) reasons["in no assay's interval"] = study.outside_intervals;
  auto next = predictions.begin();
  for (std::size_t row = 0; row < study.samples().size(); ++row) {
    if (next != predictions.end() && next->row == row) {
      ++next;
      continue;
    }
    std::string reason = pipeline.can_use(row) ? "" : pipeline.unusable_because(row);
    if (reason.empty() && folds != nullptr && study.labels.has(row) && folds->of_sample[row] == Folds::kNever)
      continue;
    if (reason.empty())
      reason = study.labels.has(row) ? "no answer, as the features are empty" : "unlabelled, so not scored";
    ++reasons[reasons.size() < kMaxReasons || reasons.contains(reason) ? reason : "other reasons"];
  }
  return reasons;
}

void check_learnable(const Study& study, const Pipeline& pipeline) {
  const Labels& labels = study.labels;
  std::set<double> values;
  for (std::size_t row = 0; row < labels.truth.size() && values.size() < 2; ++row)
    if (labels.has(row) && pipeline.can_use(row)) values.insert(labels.truth[row]);
  if (values.empty()) {
    std::string reasons;
    for (const auto& [reason, rows] : left_out(study, pipeline, {}))
      reasons += fmt::format("; {} rows: {}", rows, reason);
    throw std::runtime_error("no labelled row can be used" + reasons);
  }
  if (values.size() > 1) return;
  if (labels.task == Task::regression)
    throw std::runtime_error(
        fmt::format("'{}' is constant at {}: there is nothing to learn", labels.target, *values.begin()));
  throw std::runtime_error(fmt::format("there is only one class, '{}': a classifier needs at least two",
                                       labels.classes[static_cast<std::size_t>(*values.begin())]));
}

// What knowing only the assay before would have said. It exists where rows are assays in time.
std::optional<Rival> last_assay(const Study& study, const std::vector<Prediction>& predictions,
                                std::span<const double> truths, std::vector<double> answers) {
  const std::vector<Sample>& samples = study.samples();
  const bool in_time =
      study.window_s || (samples[0].time_s && (samples[0].wall_clock || samples.back().clip == 0));
  if (study.labels.task != Task::regression || !in_time) return std::nullopt;
  std::vector<std::size_t> order = all_rows(predictions.size());
  const auto time_of = [&](std::size_t i) { return predictions[i].time_s; };
  if (samples[0].wall_clock && !std::ranges::is_sorted(order, {}, time_of))
    std::ranges::stable_sort(order, {}, time_of);
  for (std::size_t place = 1; place < order.size(); ++place) {
    // Frames of one clip that share a value share an assay.
    const std::size_t before = order[place - 1];
    const std::size_t now = order[place];
    const bool same_assay = !study.window_s && truths[before] == truths[now] &&
                            samples[predictions[before].row].clip == samples[predictions[now].row].clip;
    answers[now] = same_assay ? answers[before] : truths[before];
  }
  return Rival{"last assay", score(truths, answers, Task::regression, 0)};
}

GraphVerdict verdict_on(const Study& study, const Pipeline& pipeline, std::vector<Prediction> predictions,
                        const std::vector<double>& trivial_by_fold, const Folds* folds = nullptr) {
  const Labels& labels = study.labels;
  GraphVerdict verdict{.graph = pipeline.candidate().graph.name,
                       .left_out = left_out(study, pipeline, predictions, folds)};
  if (predictions.empty()) check_learnable(study, pipeline);
  if (predictions.empty()) throw std::runtime_error("no labelled row got an answer");
  std::vector<double> truths(predictions.size());
  std::vector<double> answers(predictions.size());
  std::vector<double> trivial(predictions.size());
  std::vector<std::pair<std::vector<double>, std::vector<double>>> by_fold(trivial_by_fold.size());
  for (std::size_t i = 0; i < predictions.size(); ++i) {
    const Prediction& prediction = predictions[i];
    by_fold[prediction.fold].first.push_back(truths[i] = prediction.truth);
    by_fold[prediction.fold].second.push_back(answers[i] = prediction.predicted);
    trivial[i] = trivial_by_fold[prediction.fold];
  }
  verdict.scores = score(truths, answers, labels.task, labels.classes.size());
  for (const auto& fold : by_fold)
    if (!fold.first.empty())
      verdict.fold_scores.push_back(
          headline(score(fold.first, fold.second, labels.task, labels.classes.size()), labels.task));
  verdict.rivals.push_back({labels.task == Task::classification ? "majority class" : "training mean",
                            score(truths, trivial, labels.task, labels.classes.size())});
  if (auto rival = last_assay(study, predictions, truths, std::move(trivial)))
    verdict.rivals.push_back(std::move(*rival));
  verdict.predictions = std::move(predictions);
  return verdict;
}

void warn_of_rivals(Task task, GraphVerdict& verdict) {
  for (const Rival& rival : verdict.rivals)
    if (!is_better(verdict.scores, rival.scores, task))
      verdict.warnings.push_back("the model is no better than the " + rival.name);
}

Evaluation heading(const Study& study, std::string method) {
  const Sample& first = study.samples().front();
  return {.input = study.options.input,
          .simulated = first.origin == Origin::simulated,
          .wall_clock = first.wall_clock,
          .task = study.labels.task,
          .target = study.labels.target,
          .classes = study.labels.classes,
          .method = std::move(method)};
}

// By fold. A fold's own majority is the class that its test rows are short of, which makes too weak a
// rival, so classes get the majority of all scored rows.
std::vector<double> trivial_answers(const Labels& labels, const Measured& measured, const Folds& folds,
                                    const std::vector<Prediction>& predictions) {
  std::vector<double> answers(folds.count);
  if (labels.task == Task::classification) {
    Rows scored(predictions.size());
    std::ranges::transform(predictions, scored.begin(), &Prediction::row);
    std::ranges::fill(answers, trivial_answer(labels, scored));
    return answers;
  }
  const Rows rows = all_rows(labels.truth.size());
  for (int fold = 0; fold < folds.count; ++fold)
    answers[fold] = trivial_answer(labels, folds.training(rows, fold, measured));
  return answers;
}

Procedure procedure_of(const Plan& plan, const Folds& folds) {
  return {.split = folds.split,
          .screen = plan.screen,
          .tuning = plan.tuning,
          .search_rows = static_cast<std::size_t>(plan.search_rows)};
}

Folds folds_of(const Study& study) {
  for (const auto& candidates : study.pipelines) check_learnable(study, candidates[0]);
  const Plan& plan = study.plans[0];
  if (plan.hold_out && !study.options.folds)
    return make_hold_out(study.samples(), study.labels, plan.hold_out->training, plan.hold_out->test,
                         study.options.split);
  return make_folds(study.samples(), study.labels, all_rows(study.samples().size()),
                    study.options.folds.value_or(plan.folds), study.options.split);
}

void announce_costs(const Study& study, std::size_t plan) {
  const std::vector<Pipeline>& candidates = study.pipelines[plan];
  std::size_t rows = 0;
  for (std::size_t row = 0; row < study.samples().size(); ++row)
    rows += study.labels.has(row) && candidates[0].can_use(row) ? 1 : 0;
  const bool searches = candidates.size() > 1 || !study.plans[plan].tuning.ranges.empty();
  if (const std::size_t most = study.plans[plan].search_rows;
      searches && rows > most && std::ranges::none_of(candidates, &Pipeline::keeps_state))
    study.log(LogLevel::info, fmt::format("the search sees a sample of {} rows (learn.search_rows)", most));
  for (const Pipeline& pipeline : candidates) {
    const GraphNode& predictor = pipeline.candidate().predictor();
    const auto* estimator = dynamic_cast<const Estimator*>(predictor.trainable());
    if (estimator == nullptr || estimator->rows_used(rows) <= estimator->many_rows()) continue;
    return study.log(
        LogLevel::warning,
        fmt::format("{} on {} rows may take minutes or more: --set {}.max_rows={} shortens it",
                    predictor.type_name, estimator->rows_used(rows), predictor.name, estimator->many_rows()));
  }
}

// Gives the first run, and the scores and cost of all.
std::pair<Validation, SearchVerdict> validate_runs(const Study& study, std::size_t plan, const Folds& folds,
                                                   Procedure procedure) {
  const Labels& labels = study.labels;
  const std::clock_t started = std::clock();
  std::vector<Validation> runs;
  on_threads(study.options.threads, [&] {
    for (; procedure.run < study.plans[plan].repeats; ++procedure.run)
      runs.push_back(
          cross_validate(study.pipelines[plan], labels, all_rows(labels.truth.size()), folds, procedure));
  });
  SearchVerdict search{.cpu_s = static_cast<double>(std::clock() - started) / CLOCKS_PER_SEC};
  std::vector<Scores> scores;
  double curves = 0;
  for (const Validation& run : runs) {
    scores.push_back(score(run.predictions, labels.task, labels.classes.size()));
    for (const Fit& fit : run.fits) {
      if (fit.tuned.curve.empty()) continue;
      ++curves;
      search.method = kSearchMethodNames[static_cast<std::size_t>(procedure.tuning.methods.front())];
      search.evaluations += fit.tuned.evaluations;
      search.curve.resize(fit.tuned.curve.size());
      std::ranges::transform(search.curve, fit.tuned.curve, search.curve.begin(), std::plus());
    }
  }
  for (double& error : search.curve) error /= curves;
  search.scores = mean_of(scores);
  return {std::move(runs[0]), std::move(search)};
}

GraphVerdict cross_validate_plan(Study& study, std::size_t plan, const Folds& folds, Wanted wanted) {
  const std::vector<Pipeline>& candidates = study.pipelines[plan];
  const Labels& labels = study.labels;
  const Rows rows = all_rows(labels.truth.size());
  const std::vector<std::string> dropped = candidates[0].dropped_columns(rows);
  announce_costs(study, plan);

  Procedure procedure = procedure_of(study.plans[plan], folds);
  // It comes first, since it has the most rows: a limit is then met before the folds have taken their time.
  if (wanted.model || wanted.report)
    on_threads(study.options.threads,
               [&] { study.whole_fits[plan] = search_and_fit(candidates, labels, rows, procedure); });
  auto [first, search] = validate_runs(study, plan, folds, procedure);
  const std::vector<double> trivial =
      trivial_answers(labels, candidates[0].measured(), folds, first.predictions);
  GraphVerdict verdict = verdict_on(study, candidates[0], std::move(first.predictions), trivial, &folds);
  verdict.scores = search.scores;
  for (const Fit& fit : first.fits) {
    if (candidates.size() > 1 || !search.curve.empty()) verdict.chosen.push_back(choice_text(fit.choice()));
    if (procedure.screen) verdict.screened.push_back(fit.screened);
  }
  if (!search.curve.empty()) verdict.searches.push_back(search);
  for (auto& methods = procedure.tuning.methods;
       wanted.every_search && !search.curve.empty() && methods.size() > 1;) {
    methods.erase(methods.begin());
    verdict.searches.push_back(validate_runs(study, plan, folds, procedure).second);
  }

  warn_of_rivals(labels.task, verdict);
  for (const std::string& column : dropped) verdict.warnings.push_back(column + ", and was left out");
  if (!candidates[0].candidate().reads_table() && folds.split == Split::blocks)
    verdict.warnings.emplace_back(
        "the test frames come from the same clips as the training frames, which flatters: record more clips");
  return verdict;
}

Cell label_cell(const Labels& labels, double truth) {
  return labels.task == Task::regression ? Cell(truth)
                                         : Cell(labels.classes[static_cast<std::size_t>(truth)]);
}

// Of a long table a sample, which has the least and the greatest.
Rows rows_to_store(const Labels& labels) {
  Rows rows = all_rows(labels.truth.size());
  std::erase_if(rows, [&](std::size_t row) { return !labels.has(row); });
  if (rows.size() <= kMostStoredLabels) return rows;
  const auto ends = std::ranges::minmax(rows, {}, [&](std::size_t row) { return labels.truth[row]; });
  std::set<std::size_t> kept{ends.min, ends.max};
  for (const std::size_t position : spread_sample(rows.size(), kMostStoredLabels - 2))
    kept.insert(rows[position]);
  return {kept.begin(), kept.end()};
}

// std::min and std::max keep their first argument against a NaN.
void widen_training_range(const Dataset& data, Model& model) {
  std::vector<std::pair<double, double>*> ranges;
  ranges.reserve(data.features.size());
  for (const std::string& feature : data.features)
    ranges.push_back(&model.training_range.try_emplace(feature, HUGE_VAL, -HUGE_VAL).first->second);
  for (std::size_t row = 0; row < data.rows; ++row) {
    const std::span<const double> values = data.row(row);
    for (std::size_t i = 0; i < values.size(); ++i)
      *ranges[i] = {std::min(ranges[i]->first, values[i]), std::max(ranges[i]->second, values[i])};
  }
}

// Adds the study's predictor to the model, and gives what it has learned.
ModelTarget add_fit(Study& study, const Scores& scores, Model& model, Choices& choice) {
  const Labels& labels = study.labels;
  const Rows rows = all_rows(labels.truth.size());
  const Fit& fit = study.whole_fits.at(0);
  model.fitted.insert(fit.nodes.begin(), fit.nodes.end());
  std::ranges::move(fit.choice(), std::back_inserter(choice));
  widen_training_range(fit.pipeline->inputs(rows), model);
  ModelTarget learned{.predictor = fit.pipeline->candidate().predictor().name,
                      .task = labels.task,
                      .target = labels.target,
                      .classes = labels.classes,
                      .scores = scores,
                      .trivial_answer = label_cell(labels, trivial_answer(labels, rows))};
  for (const std::size_t row : rows_to_store(labels))
    learned.labels.emplace_back(study.samples()[row].source, label_cell(labels, labels.truth[row]));
  return learned;
}

}  // namespace

Evaluation cross_validated(Study& study, Wanted wanted) {
  const Folds folds = folds_of(study);
  const int repeats = std::ranges::max_element(study.plans, {}, &Plan::repeats)->repeats;
  Evaluation evaluation =
      heading(study, folds.method(study.labels.task) +
                         (repeats > 1 ? fmt::format(", mean of up to {} runs", repeats) : ""));
  for (std::size_t plan = 0; plan < study.plans.size(); ++plan) {
    GraphVerdict& verdict = evaluation.graphs.emplace_back(cross_validate_plan(study, plan, folds, wanted));
    if (wanted.report) add_report_details(study, plan, study.whole_fits.at(plan), &folds, verdict);
    for (Study& other : study.others[plan])
      verdict.others.push_back(
          cross_validated(other, {.model = wanted.model, .every_search = wanted.every_search}));
  }
  std::size_t most_rows = 0;
  for (const GraphVerdict& verdict : evaluation.graphs) most_rows = std::max(most_rows, verdict.scores.rows);
  for (GraphVerdict& verdict : evaluation.graphs)
    if (verdict.scores.rows < most_rows)
      verdict.warnings.push_back(
          fmt::format("it is ranked on {} rows, and another graph on {}", verdict.scores.rows, most_rows));
  std::ranges::stable_sort(
      evaluation.graphs, [&](const Scores& a, const Scores& b) { return is_better(a, b, evaluation.task); },
      &GraphVerdict::scores);
  return evaluation;
}

Evaluation model_scored(Study& study, const Model& model, bool for_report) {
  Labels& labels = study.labels;
  std::vector<std::string> warnings;
  for (const std::string& name : labels.classes)
    if (std::ranges::count(model.classes, lower_case(name), lower_case) == 0)
      warnings.push_back(fmt::format("the model never learned the class '{}'", name));
  if (!labels.classes.empty() && warnings.size() == labels.classes.size())
    throw std::runtime_error(fmt::format("the model knows none of these classes: it learned {}, not {}",
                                         fmt::join(model.classes, ", "), fmt::join(labels.classes, ", ")));
  if (labels.task == Task::regression && labels.target != model.target)
    warnings.push_back(
        fmt::format("the model estimates '{}', and is scored against '{}'", model.target, labels.target));
  for (const std::string& name : model.classes)
    if (labels.position_of(name) == static_cast<double>(labels.classes.size()))
      labels.classes.push_back(name);
  std::set<std::string_view> learned;
  for (const auto& label : model.labels) learned.insert(label.first);
  const auto is_learned = [&](const Sample& sample) { return learned.contains(sample.source); };
  // A history grows, and its rows are named by their times.
  if (study.options.archive ? std::ranges::any_of(study.samples(), is_learned)
                            : canonical_path(study.options.input) == canonical_path(model.input) ||
                                  study.options.input == model.input)
    warnings.emplace_back("this is the data that the model learned from, so the scores flatter it");
  if (model.window_s && !study.window_s)
    warnings.emplace_back("the model learned from averages over time, and is scored on single samples");

  const Pipeline& pipeline = study.pipelines[0][0];
  const double trivial = model.task == Task::regression ? *model.trivial_answer.number()
                                                        : labels.position_of(*model.trivial_answer.text());
  std::vector<Prediction> predictions;
  on_threads(study.options.threads,
             [&] { predictions = pipeline.predict(model.fitted, all_rows(labels.truth.size())); });
  GraphVerdict verdict = verdict_on(study, pipeline, std::move(predictions), {trivial});
  verdict.warnings = std::move(warnings);
  warn_of_rivals(labels.task, verdict);
  if (for_report) add_report_details(study, 0, {&pipeline, model.fitted}, nullptr, verdict);
  for (Study& other : study.others[0])
    verdict.others.push_back(model_scored(other, model.about(other.plans[0].target), false));
  Evaluation evaluation = heading(study, "the saved model");
  evaluation.graphs.push_back(std::move(verdict));
  return evaluation;
}

Model trained(Study& study, const Evaluation& evaluation) {
  const GraphVerdict& verdict = evaluation.graphs[0];
  Model model;
  Choices choice;
  static_cast<ModelTarget&>(model) = add_fit(study, verdict.scores, model, choice);
  for (Study& other : study.others[0])
    model.others.push_back(
        add_fit(other, verdict.others[model.others.size()].graphs[0].scores, model, choice));
  Errors errors;
  const Candidate candidate(study.whole_fits.at(0).pipeline->candidate().document, choice, study.environment,
                            errors);
  throw_if_any(errors);
  model.graph = candidate.graph.name;
  model.window_s = study.window_s;
  model.lag_s = study.options.labels.lag_s.value_or(0);
  model.nodes = settings_to_store(candidate);
  model.method = evaluation.method;
  for (const std::string& key : candidate.document.fixed) {
    const std::string node = node_of_key(key);
    if (model.fitted.contains(node) || std::ranges::count(choice, key, &Override::key) > 0)
      model.choice.push_back(
          key + "=" + candidate.document.nodes.find(node)->find(key.substr(node.size() + 1))->flow_text());
  }
  return model;
}

}  // namespace oreflow::core
