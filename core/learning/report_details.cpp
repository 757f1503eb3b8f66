#include <algorithm>

#include "graph/plant.hpp"
#include "learning/judge.hpp"
#include "learning/parallel.hpp"
#include "learning/scores.hpp"
#include "learning/validation.hpp"

namespace oreflow::core {
namespace {

constexpr std::size_t kMistakesShown = 12;
constexpr std::size_t kEveryCountUpTo = 10;
constexpr std::size_t kMostSweptRows = 5000;
constexpr const char* kSelector = "select.mrmr";

// The worst of each clip first, as its neighbours look the same.
std::vector<std::size_t> worst_mistakes(const Study& study, const std::vector<Prediction>& predictions) {
  const auto badness = [&](std::size_t i) {
    const Prediction& prediction = predictions[i];
    if (study.labels.task == Task::regression) return std::abs(prediction.predicted - prediction.truth);
    return prediction.predicted == prediction.truth ? 0 : 1 + prediction.confidence.value_or(0);
  };
  // Clips are consecutive.
  std::vector<std::size_t> firsts;
  std::vector<std::size_t> others;
  const auto clip_of = [&](std::size_t i) { return study.samples()[predictions[i].row].clip; };
  for (std::size_t i = 0; i < predictions.size(); ++i) {
    if (badness(i) == 0) continue;
    if (firsts.empty() || clip_of(firsts.back()) != clip_of(i))
      firsts.push_back(i);
    else
      others.push_back(badness(i) > badness(firsts.back()) ? std::exchange(firsts.back(), i) : i);
  }
  const auto keep_worst = [&](std::vector<std::size_t>& positions, std::size_t most) {
    const auto end = positions.begin() + static_cast<long>(std::min(most, positions.size()));
    std::ranges::partial_sort(positions, end, {}, [&](std::size_t i) { return std::pair(-badness(i), i); });
    positions.erase(end, positions.end());
  };
  keep_worst(firsts, kMistakesShown);
  keep_worst(others, kMistakesShown - firsts.size());
  firsts.insert(firsts.end(), others.begin(), others.end());
  keep_worst(firsts, kMistakesShown);
  return firsts;
}

const GraphNode* selector_of(const Candidate& candidate) {
  for (const std::size_t position : candidate.learning) {
    const GraphNode& node = candidate.graph.nodes[position];
    if (node.trainable() != nullptr && resolved_settings(node, Scope::features).contains("keep"))
      return &node;
  }
  return nullptr;
}

// A graph without a selector gets one before its predictor, for the sweep alone.
Candidate keeping(const Candidate& candidate, std::size_t count, Environment& environment) {
  Document document = candidate.document;
  const GraphNode* selector = selector_of(candidate);
  const std::string& predictor = candidate.predictor().name;
  const Setting name = Setting::scalar(selector != nullptr ? selector->name : predictor + "_sweep");
  if (selector == nullptr) {
    Setting entry;
    entry.set(Setting::scalar("type"), Setting::scalar(kSelector));
    entry.set(Setting::scalar("in"), *document.nodes.find(predictor)->find("in"));
    document.nodes.set(name, entry);
    set_node_param({.key = predictor + ".in", .value = name}, document);
  }
  Errors errors;
  Candidate fewer(std::move(document),
                  {{.key = name.text + ".keep", .value = Setting::scalar(std::to_string(count))}},
                  environment, errors, predictor);
  throw_if_any(errors);
  return fewer;
}

// Every count of a few features, or else doublings; then all of them.
std::vector<std::size_t> counts_to_sweep(std::size_t all) {
  std::vector<std::size_t> counts;
  for (std::size_t count = 1; count < all; count += all <= kEveryCountUpTo ? 1 : count)
    counts.push_back(count);
  if (all > 0) counts.push_back(all);
  return counts;
}

void add_sweep(Study& study, std::size_t plan, const Pipeline& pipeline, const Folds& folds,
               GraphVerdict& verdict) {
  const Labels& labels = study.labels;
  const Rows rows = sample_of({&pipeline, 1}, labels, all_rows(labels.truth.size()), kMostSweptRows);
  if (verdict.predictions.size() > rows.size()) verdict.sweep_rows = kMostSweptRows;
  for (const std::size_t count : counts_to_sweep(verdict.features.size())) {
    const Candidate fewer = keeping(pipeline.candidate(), count, study.environment);
    const Pipeline tried = study.pipeline_for(fewer, study.plans[plan]);
    on_threads(study.options.threads, [&] {
      const Validation validation = cross_validate(
          {&tried, 1}, labels, rows, folds, {.split = folds.split, .screen = study.plans[plan].screen});
      verdict.sweep.emplace_back(
          count, headline(score(validation.predictions, labels.task, labels.classes.size()), labels.task));
    });
  }
}

// The fit's candidate, with what was tuned written into it.
Candidate settled(const Fit& fit, Environment& environment) {
  const Candidate& candidate = fit.pipeline->candidate();
  Errors errors;
  Candidate tuned(candidate.document, fit.choice(), environment, errors, candidate.predictor().name);
  throw_if_any(errors);
  return tuned;
}

}  // namespace

void add_report_details(Study& study, std::size_t plan, const Fit& fit, const Folds* folds,
                        GraphVerdict& verdict) {
  const Candidate candidate = settled(fit, study.environment);
  const Pipeline pipeline = study.pipeline_for(candidate, study.plans[plan]);
  Rows rows;
  for (const Prediction& prediction : verdict.predictions)
    if (pipeline.can_use(prediction.row)) rows.push_back(prediction.row);
  try {
    if (rows.size() == verdict.predictions.size()) {
      Dataset data = pipeline.inputs(rows);
      verdict.features = std::move(data.features);
      verdict.values = std::move(data.values);
    }
    if (selector_of(pipeline.candidate()) != nullptr) verdict.selected = pipeline.selected(fit.nodes);
    if (folds != nullptr) add_sweep(study, plan, pipeline, *folds, verdict);
  } catch (const std::exception& error) {
    verdict.warnings.push_back(std::string("the report on the features is incomplete: ") + error.what());
  }

  verdict.worst = worst_mistakes(study, verdict.predictions);
  std::set<std::uint64_t> frames;
  for (const std::size_t i : verdict.worst) frames.insert(verdict.predictions[i].frame);
  verdict.pictures = study.measurer->pictures(pipeline.candidate(), frames);
}

}  // namespace oreflow::core
