#include "learning/summary.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "learning/segmentation_verdict.hpp"

namespace oreflow::core {
namespace {

using json = nlohmann::ordered_json;

json encoded(const Scores& scores, Task task) {
  if (task == Task::regression)
    return {{"rmse", scores.rmse}, {"r2", scores.r2},     {"mse", scores.mse()},
            {"mae", scores.mae},   {"mape", scores.mape}, {"rows", scores.rows}};
  return {{"accuracy", scores.accuracy},
          {"macro_precision", scores.macro_precision},
          {"macro_recall", scores.macro_recall},
          {"f1", scores.f1},
          {"rows", scores.rows},
          {"confusion", scores.confusion}};
}

std::size_t uncertain_rows(const GraphVerdict& verdict) {
  return std::ranges::count(verdict.predictions, true, &Prediction::uncertain);
}

json encoded(const GraphVerdict& verdict, const Evaluation& evaluation) {
  const Task task = evaluation.task;
  json object{{"graph", verdict.graph}};
  object.update(encoded(verdict.scores, task));
  object["uncertain_rows"] = uncertain_rows(verdict);
  object["fold_scores"] = verdict.fold_scores;
  object["chosen"] = verdict.chosen;
  for (const Rival& rival : verdict.rivals) object["rivals"][rival.name] = encoded(rival.scores, task);
  object["left_out"] = verdict.left_out;
  object["warnings"] = verdict.warnings;
  if (!verdict.screened.empty()) object["screened"] = verdict.screened;
  for (const SearchVerdict& search : verdict.searches) {
    json& entry = object["searches"][search.method] = encoded(search.scores, task);
    entry.update({{"cpu_s", search.cpu_s}, {"evaluations", search.evaluations}, {"curve", search.curve}});
  }
  if (verdict.others.empty()) return object;
  json targets{{evaluation.target, object}};
  for (const Evaluation& other : verdict.others) targets[other.target] = encoded(other.graphs[0], other);
  object["targets"] = std::move(targets);
  return object;
}

std::string scores_row(const std::string& name, const Scores& scores, Task task) {
  if (task == Task::classification)
    return fmt::format("  {:32} {:8.1f}% {:8.1f}% {:8.1f}% {:7}\n", name, 100 * scores.accuracy,
                       100 * scores.macro_recall, 100 * scores.f1, scores.rows);
  return fmt::format("  {:32} {:9.4g} {:9.4g} {:>9} {:7}\n", name, scores.rmse, scores.mae,
                     std::isnan(scores.r2) ? "" : fmt::format("{:.3f}", scores.r2), scores.rows);
}

// A row for each target and, where they were tuned, for each method.
std::string details_rows(const GraphVerdict& verdict, const Evaluation& evaluation) {
  const auto row = [&](const std::string& name, const Scores& scores) {
    if (evaluation.task == Task::classification)
      return fmt::format("  {:32} {:>49}", name, fmt::format("accuracy {:.1f}%", 100 * scores.accuracy));
    return fmt::format("  {:32} {:9.4g} {:9.4g} {:9.4g} {:>9} {:>9}", name, scores.mse(), scores.rmse,
                       scores.mae, std::isnan(scores.mape) ? "" : fmt::format("{:.2f}%", scores.mape),
                       std::isnan(scores.r2) ? "" : fmt::format("{:.3f}", scores.r2));
  };
  std::string text = verdict.searches.empty() ? row(evaluation.target, verdict.scores) + "\n" : "";
  for (const SearchVerdict& search : verdict.searches)
    text += fmt::format("{} {:7.2f}\n", row(evaluation.target + ", " + search.method, search.scores),
                        search.cpu_s);
  return text;
}

std::string details(const GraphVerdict& verdict, const Evaluation& evaluation) {
  if (verdict.others.empty() && verdict.searches.empty()) return "";
  std::string text = fmt::format("{:34} {:>9} {:>9} {:>9} {:>9} {:>9}{}\n", verdict.graph + ":", "MSE",
                                 "RMSE", "MAE", "MAPE", "R2", verdict.searches.empty() ? "" : "   CPU s");
  text += details_rows(verdict, evaluation);
  for (const Evaluation& other : verdict.others) text += details_rows(other.graphs[0], other);
  return text;
}

std::string remarks(const GraphVerdict& verdict, const std::string& name) {
  std::string text;
  std::map<std::string, int> choices;
  for (const std::string& choice : verdict.chosen) ++choices[choice];
  for (const auto& [choice, folds] : choices)
    text += verdict.chosen.size() == 1
                ? fmt::format("{}: the search chose {}\n", name, choice)
                : fmt::format("{}: {} of {} folds chose {}\n", name, folds, verdict.chosen.size(), choice);
  if (!verdict.screened.empty())
    text += fmt::format("{}: training rows screened out: {}\n", name, fmt::join(verdict.screened, ", "));
  if (const std::size_t rows = uncertain_rows(verdict); rows > 0)
    text += fmt::format("{}: {} of the scored rows were uncertain\n", name, rows);
  for (const auto& [reason, rows] : verdict.left_out)
    text += fmt::format("{}: {} rows left out: {}\n", name, rows, reason);
  for (const std::string& warning : verdict.warnings) text += fmt::format("{}: warning: {}\n", name, warning);
  return text;
}

json encoded(const SegmenterVerdict& verdict) {
  return {{"graph", verdict.graph},
          {"segmenter", verdict.type},
          {"ap", verdict.ap},
          {"count_error", verdict.count_error},
          {"count_bias", verdict.count_bias},
          {"d32_error", verdict.d32_error},
          {"d32_bias", verdict.d32_bias},
          {"frames", verdict.scored_frames},
          {"false_bubbles", std::lround(verdict.false_objects)},
          {"left_out", verdict.left_out}};
}

}  // namespace

std::string summary_json(const std::vector<SegmenterVerdict>& verdicts) {
  json object = encoded(verdicts[0]);
  object.update(
      {{"input", verdicts[0].input}, {"labels", verdicts[0].labels}, {"simulated", verdicts[0].simulated}});
  for (const SegmenterVerdict& verdict : verdicts) {
    json entry = encoded(verdict);
    for (const FrameScore& frame : verdict.frames)
      entry["by_frame"].push_back({{"source", frame.source},
                                   {"ap", frame.ap.value_or(NAN)},
                                   {"count", std::lround(frame.count)},
                                   {"true_count", std::lround(frame.true_count)},
                                   {"d32_px", frame.d32_px.value_or(NAN)},
                                   {"true_d32_px", frame.true_d32_px.value_or(NAN)}});
    object["graphs"].push_back(std::move(entry));
  }
  return object.dump(-1, ' ', false, json::error_handler_t::replace);
}

std::string summary_text(const std::vector<SegmenterVerdict>& verdicts) {
  const SegmenterVerdict& best = verdicts[0];
  std::string text =
      fmt::format("the bubbles of {}{}, scored against {}:\n  {:46} {:>6} {:>20} {:>20} {:>7}", best.input,
                  best.simulated ? " (simulated)" : "", best.labels.empty() ? "its own truth" : best.labels,
                  "", "AP", "count error (bias)", "D32 error (bias)", "frames");
  const auto shown = [](double error, double bias) {
    return fmt::format("{:.1f}% ({:+.1f}%)", 100 * error, 100 * bias);
  };
  for (const SegmenterVerdict& verdict : verdicts)
    text += fmt::format("\n  {:46} {:6.3f} {:>20} {:>20} {:7}", verdict.graph + ", " + verdict.type,
                        verdict.ap, shown(verdict.count_error, verdict.count_bias),
                        shown(verdict.d32_error, verdict.d32_bias), verdict.scored_frames);
  for (const SegmenterVerdict& verdict : verdicts) {
    if (verdict.frames.size() > verdict.scored_frames)
      text += fmt::format("\n{}: {} bubbles found in frames that have none", verdict.graph,
                          verdict.false_objects);
    for (const auto& [reason, frames] : verdict.left_out)
      text += fmt::format("\n{}: {} frames left out: {}", verdict.graph, frames, reason);
  }
  return text;
}

std::string scores_json(const Scores& scores, Task task) { return encoded(scores, task).dump(); }

std::string summary_json(const Evaluation& evaluation) {
  json object = encoded(evaluation.graphs.front(), evaluation);
  object.update({{"target", evaluation.target},
                 {"classes", evaluation.classes},
                 {"method", evaluation.method},
                 {"input", evaluation.input},
                 {"simulated", evaluation.simulated}});
  for (const GraphVerdict& verdict : evaluation.graphs)
    object["graphs"].push_back(encoded(verdict, evaluation));
  return object.dump(-1, ' ', false, json::error_handler_t::replace);
}

std::string summary_text(const Evaluation& evaluation) {
  const bool classifies = evaluation.task == Task::classification;
  std::string text = fmt::format(
      "'{}' of {}{}, scored by {}:\n  {:32} {:>9} {:>9} {:>9} {:>7}\n", evaluation.target, evaluation.input,
      evaluation.simulated ? " (simulated)" : "", evaluation.method, "", classifies ? "accuracy" : "RMSE",
      classifies ? "recall" : "MAE", classifies ? "F1" : "R2", "rows");
  for (const GraphVerdict& verdict : evaluation.graphs)
    text += scores_row(verdict.graph, verdict.scores, evaluation.task);
  for (const Rival& rival : evaluation.graphs.front().rivals)
    text += scores_row("(" + rival.name + ")", rival.scores, evaluation.task);
  for (const GraphVerdict& verdict : evaluation.graphs) text += details(verdict, evaluation);
  for (const GraphVerdict& verdict : evaluation.graphs) {
    text += remarks(verdict, verdict.graph);
    for (const Evaluation& other : verdict.others) {
      GraphVerdict news = other.graphs[0];
      if (news.left_out == verdict.left_out) news.left_out.clear();
      std::erase_if(news.warnings, [&](const std::string& warning) {
        return !warning.starts_with("the model is") && std::ranges::count(verdict.warnings, warning) > 0;
      });
      text += remarks(news, verdict.graph + ", " + other.target);
    }
  }
  text.pop_back();
  return text;
}

}  // namespace oreflow::core
