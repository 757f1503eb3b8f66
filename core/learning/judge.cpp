#include "learning/judge.hpp"

#include <fmt/format.h>
#include <tbb/global_control.h>
#include <tbb/task_arena.h>

#include <algorithm>

#include "learning/scores.hpp"
#include "learning/serving.hpp"
#include "learning/validation.hpp"

namespace oreflow::core {
namespace {

constexpr std::size_t kMaxReasons = 20;

Rows usable_rows(const Pipeline& pipeline) {
  Rows rows = all_rows(pipeline.measured().samples.size());
  std::erase_if(rows, [&](std::size_t row) { return !pipeline.unusable_because(row).empty(); });
  return rows;
}

std::map<std::string, std::size_t> left_out(const Study& study, const Pipeline& pipeline,
                                            const std::vector<Prediction>& predictions) {
  std::map<std::string, std::size_t> reasons;
  if (study.outside_intervals > 0) reasons["in no assay's interval"] = study.outside_intervals;
  for (std::size_t row = 0; row < study.samples().size(); ++row) {
    if (std::ranges::binary_search(predictions, row, {}, &Prediction::row)) continue;
    std::string reason = pipeline.unusable_because(row);
    if (reason.empty())
      reason = study.labels.has(row) ? "no answer, as the features are empty" : "unlabelled, so not scored";
    ++reasons[reasons.size() < kMaxReasons || reasons.contains(reason) ? reason : "other reasons"];
  }
  return reasons;
}

void check_learnable(const Study& study, const Pipeline& pipeline) {
  const Labels& labels = study.labels;
  std::set<double> values;
  for (const std::size_t row : usable_rows(pipeline))
    if (labels.has(row) && values.size() <= labels.classes.size() + 1) values.insert(labels.truth[row]);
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
std::optional<Rival> last_assay(const Study& study, std::vector<Prediction> predictions) {
  const std::vector<Sample>& samples = study.samples();
  const bool in_time =
      study.window_s || (samples[0].time_s && (samples[0].wall_clock || samples.back().clip == 0));
  if (study.labels.task != Task::regression || !in_time) return std::nullopt;
  std::ranges::stable_sort(predictions, {}, [&](const Prediction& prediction) {
    return samples[0].wall_clock ? prediction.time_s : 0;
  });
  for (std::size_t i = 1; i < predictions.size(); ++i) {
    // Frames of one clip that share a value share an assay.
    const Prediction& before = predictions[i - 1];
    const bool same_assay = !study.window_s && before.truth == predictions[i].truth &&
                            samples[before.row].clip == samples[predictions[i].row].clip;
    predictions[i].predicted = same_assay ? before.predicted : before.truth;
  }
  return Rival{"last assay", score(predictions, Task::regression, 0)};
}

GraphVerdict verdict_on(const Study& study, const Pipeline& pipeline, std::vector<Prediction> predictions,
                        const std::vector<double>& trivial_by_fold) {
  const Labels& labels = study.labels;
  GraphVerdict verdict{.graph = pipeline.candidate().graph.name,
                       .left_out = left_out(study, pipeline, predictions)};
  if (predictions.empty()) check_learnable(study, pipeline);
  if (predictions.empty()) throw std::runtime_error("no labelled row got an answer");
  verdict.scores = score(predictions, labels.task, labels.classes.size());
  std::map<int, std::vector<Prediction>> by_fold;
  for (const Prediction& prediction : predictions) by_fold[prediction.fold].push_back(prediction);
  for (const auto& fold : by_fold)
    verdict.fold_scores.push_back(
        headline(score(fold.second, labels.task, labels.classes.size()), labels.task));

  std::vector<Prediction> trivial = predictions;
  for (Prediction& prediction : trivial) prediction.predicted = trivial_by_fold[prediction.fold];
  verdict.rivals.push_back({labels.task == Task::classification ? "majority class" : "training mean",
                            score(trivial, labels.task, labels.classes.size())});
  if (auto rival = last_assay(study, std::move(trivial))) verdict.rivals.push_back(std::move(*rival));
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

GraphVerdict cross_validate_plan(Study& study, std::size_t plan, const Folds& folds, bool for_report) {
  const std::vector<Pipeline>& candidates = study.pipelines[plan];
  const Labels& labels = study.labels;
  const Rows rows = all_rows(labels.truth.size());
  std::vector<std::string> dropped;
  candidates[0].inputs(rows, &dropped);

  std::vector<Validation> runs;
  Fit whole;
  fitting(study, [&] {
    for (int run = 0; run < study.plans[plan].repeats; ++run)
      runs.push_back(cross_validate(candidates, labels, rows, folds, run));
    if (for_report) whole = search_and_fit(candidates, labels, rows, folds.split);
  });
  GraphVerdict verdict =
      verdict_on(study, candidates[0], runs[0].predictions,
                 trivial_answers(labels, candidates[0].measured(), folds, runs[0].predictions));
  std::vector<Scores> scores;
  scores.reserve(runs.size());
  for (const Validation& run : runs)
    scores.push_back(score(run.predictions, labels.task, labels.classes.size()));
  verdict.scores = mean_of(scores);
  if (candidates.size() > 1)
    for (const Pipeline* chosen : runs[0].chosen) verdict.chosen.push_back(chosen->candidate().choice_text());

  warn_of_rivals(labels.task, verdict);
  for (const std::string& column : dropped) verdict.warnings.push_back(column + ", and was left out");
  if (!candidates[0].candidate().reads_table() && folds.split == Split::blocks)
    verdict.warnings.emplace_back(
        "the test frames come from the same clips as the training frames, which flatters: record more clips");
  if (for_report) add_report_details(study, plan, *whole.pipeline, whole.nodes, &folds, verdict);
  return verdict;
}

Folds folds_of(const Study& study) {
  for (const auto& candidates : study.pipelines) check_learnable(study, candidates[0]);
  return make_folds(study.samples(), study.labels, all_rows(study.samples().size()),
                    study.options.folds.value_or(study.plans[0].folds), study.options.split);
}

Cell label_cell(const Labels& labels, double truth) {
  return labels.task == Task::regression ? Cell(truth)
                                         : Cell(labels.classes[static_cast<std::size_t>(truth)]);
}

}  // namespace

void fitting(const Study& study, const std::function<void()>& action) {
  const tbb::global_control limit(tbb::global_control::max_allowed_parallelism, study.options.threads);
  tbb::task_arena(study.options.threads).execute(action);
}

Evaluation cross_validated(Study& study, bool for_report) {
  const Folds folds = folds_of(study);
  const int repeats = std::ranges::max_element(study.plans, {}, &Plan::repeats)->repeats;
  Evaluation evaluation =
      heading(study, folds.method(study.labels.task) +
                         (repeats > 1 ? fmt::format(", mean of up to {} runs", repeats) : ""));
  for (std::size_t plan = 0; plan < study.plans.size(); ++plan)
    evaluation.graphs.push_back(cross_validate_plan(study, plan, folds, for_report));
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
  if (canonical_path(study.options.input) == canonical_path(model.input) ||
      study.options.input == model.input)
    warnings.emplace_back("this is the data that the model learned from, so the scores flatter it");
  if (model.window_s && !study.window_s)
    warnings.emplace_back("the model learned from averages over time, and is scored on single samples");

  const Pipeline& pipeline = study.pipelines[0][0];
  const double trivial = model.task == Task::regression ? *model.trivial_answer.number()
                                                        : labels.position_of(*model.trivial_answer.text());
  GraphVerdict verdict =
      verdict_on(study, pipeline, pipeline.predict(model.fitted, all_rows(labels.truth.size())), {trivial});
  verdict.warnings = std::move(warnings);
  warn_of_rivals(labels.task, verdict);
  if (for_report) add_report_details(study, 0, pipeline, model.fitted, nullptr, verdict);
  Evaluation evaluation = heading(study, "the saved model");
  evaluation.graphs.push_back(std::move(verdict));
  return evaluation;
}

Model trained(Study& study, const Evaluation& evaluation) {
  const Labels& labels = study.labels;
  const Rows rows = all_rows(labels.truth.size());
  Fit fit;
  fitting(study, [&] { fit = search_and_fit(study.pipelines[0], labels, rows, folds_of(study).split); });
  const Candidate& candidate = fit.pipeline->candidate();
  Model model{.graph = candidate.graph.name,
              .task = labels.task,
              .target = labels.target,
              .classes = labels.classes,
              .window_s = study.window_s,
              .nodes = settings_to_store(candidate),
              .fitted = std::move(fit.nodes),
              .method = evaluation.method,
              .scores = evaluation.graphs[0].scores,
              .trivial_answer = label_cell(labels, trivial_answer(labels, rows))};
  for (const std::string& key : candidate.document.fixed) {
    const std::string node = key.substr(0, key.find('.'));
    if (model.fitted.contains(node) || std::ranges::count(candidate.choice, key, &Override::key) > 0)
      model.choice.push_back(
          key + "=" + candidate.document.nodes.find(node)->find(key.substr(node.size() + 1))->flow_text());
  }
  const Dataset data = fit.pipeline->inputs(rows);
  for (std::size_t i = 0; i < data.features.size(); ++i) {
    auto& [least, most] = model.training_range[data.features[i]] = {HUGE_VAL, -HUGE_VAL};
    for (std::size_t row = 0; row < data.rows; ++row) {
      least = std::fmin(least, data.row(row)[i]);
      most = std::fmax(most, data.row(row)[i]);
    }
  }
  for (const std::size_t row : rows)
    if (labels.has(row))
      model.labels.emplace_back(study.samples()[row].source, label_cell(labels, labels.truth[row]));
  return model;
}

}  // namespace oreflow::core
