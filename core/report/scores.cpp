#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "report/plot.hpp"
#include "report/sections.hpp"

namespace oreflow::core::report {
namespace {

std::vector<std::string> score_heads(const Subject& subject, const std::string& first) {
  if (subject.classifies()) return {first, "Accuracy", "Precision", "Recall", "F1", "Rows"};
  return {first, "MSE", "RMSE", "MAE", "MAPE", "R²", "Rows"};
}

std::vector<std::string> score_row(const Subject& subject, const std::string& name, const Scores& scores) {
  const std::string rows = std::to_string(scores.rows);
  if (subject.classifies())
    return {name,
            percent(scores.accuracy),
            percent(scores.macro_precision),
            percent(scores.macro_recall),
            percent(scores.f1),
            rows};
  return {name,
          figure(scores.mse()),
          figure(scores.rmse),
          figure(scores.mae),
          percent(scores.mape / 100),
          std::isfinite(scores.r2) ? fmt::format("{:.3f}", scores.r2) : figure(NAN),
          rows};
}

// The share of wrong classes, or RMSE.
double error_of(const Subject& subject, const Scores& scores) {
  return subject.classifies() ? 1 - scores.accuracy : scores.rmse;
}

const Rival* strongest_rival(const Subject& subject) {
  const Rival* strongest = nullptr;
  for (const Rival& rival : subject.verdict.rivals) {
    const double error = error_of(subject, rival.scores);
    if (std::isfinite(error) && (strongest == nullptr || error < error_of(subject, strongest->scores)))
      strongest = &rival;
  }
  return strongest;
}

// Such as "61.2% to 70.4%".
std::string fold_range(const Subject& subject) {
  std::vector<double> folds = subject.verdict.fold_scores;
  std::erase_if(folds, [](double score) { return !std::isfinite(score); });
  if (folds.size() < 2) return "";
  return subject.shown(std::ranges::min(folds)) + " to " + subject.shown(std::ranges::max(folds));
}

std::vector<std::string> remarks(const GraphVerdict& verdict) {
  std::vector<std::string> items;
  for (const std::string& warning : verdict.warnings) items.push_back("<b>Warning:</b> " + escaped(warning));
  for (const auto& [reason, rows] : verdict.left_out)
    items.push_back(fmt::format("{} left out: {}", counted(rows, "row"), escaped(reason)));
  if (const std::size_t rows = std::ranges::count(verdict.predictions, true, &Prediction::uncertain);
      rows > 0)
    items.push_back(counted(rows, "scored row") + " marked uncertain");
  if (!verdict.screened.empty())
    items.push_back(
        fmt::format("Training rows that the box plots screened out: {}", fmt::join(verdict.screened, ", ")));
  std::map<std::string, std::size_t> choices;
  for (const std::string& choice : verdict.chosen)
    if (!choice.empty()) ++choices[choice];
  for (const auto& [choice, folds] : choices)
    items.push_back(verdict.chosen.size() == 1
                        ? fmt::format("The search chose <code>{}</code>", escaped(choice))
                        : fmt::format("{} of {} chose <code>{}</code>", folds,
                                      counted(verdict.chosen.size(), "fold"), escaped(choice)));
  return items;
}

}  // namespace

std::string verdict_in_words(const Subject& subject) {
  constexpr double kClearLead = 0.9;  // of the rival's error
  const GraphVerdict& verdict = subject.verdict;
  const Scores& own = verdict.scores;
  if (own.rows == 0) return "<div class=\"verdict poor\"><p>No row could be scored.</p></div>\n";
  std::string words =
      subject.classifies()
          ? fmt::format("<b>{}</b> gets <b>{}</b> right in <b>{}</b> of {}.", escaped(verdict.graph),
                        subject.target(), percent(own.accuracy), counted(own.rows, "row"))
          : fmt::format("<b>{}</b> estimates <b>{}</b> with an average error of {} (RMSE <b>{}</b>) over {}.",
                        escaped(verdict.graph), subject.target(), figure(own.mae), figure(own.rmse),
                        counted(own.rows, "row"));
  if (const std::string range = fold_range(subject); !range.empty())
    words +=
        fmt::format(" From fold to fold, {} runs from {}.", subject.classifies() ? "that" : "RMSE", range);

  const char* tone = "";
  if (const Rival* rival = strongest_rival(subject)) {
    const double error = error_of(subject, own);
    const double to_beat = error_of(subject, rival->scores);
    const char* lead = "It does better than";
    if (!(error < to_beat)) {
      lead = "<b>Do not rely on it.</b> It does no better than";
      tone = " poor";
    } else if (error > kClearLead * to_beat) {
      lead = "It does <b>only a little better</b> than";
      tone = " poor";
    }
    words += fmt::format("</p><p>{} always answering with the {} ({}{}).", lead, escaped(rival->name),
                         subject.classifies() ? "" : "RMSE ", subject.shown(subject.headline(rival->scores)));
  }
  if (!verdict.warnings.empty())
    words += " See the " + counted(verdict.warnings.size(), "warning") + " under its scores.";
  return fmt::format("<div class=\"verdict{}\"><p>{}</p></div>\n", tone, words);
}

std::string graph_ranking(const Evaluation& evaluation) {
  if (evaluation.graphs.size() < 2) return "";
  std::vector<std::vector<std::string>> rows;
  for (const GraphVerdict& verdict : evaluation.graphs) {
    const Subject subject{evaluation, verdict};
    const std::string name =
        fmt::format(R"({0}. <a href="#graph{0}">{1}</a>)", rows.size() + 1, escaped(verdict.graph));
    rows.push_back(score_row(subject, name, verdict.scores));
    rows.back().push_back(fold_range(subject));
  }
  std::vector<std::string> heads = score_heads({evaluation, evaluation.graphs.front()}, "Graph");
  heads.emplace_back("Over the folds");
  return section("Ranking of the graphs",
                 "Best first. A lead that is small beside the range over the folds may be luck.",
                 table(heads, rows));
}

std::string targets(const Subject& subject) {
  if (subject.verdict.others.empty()) return "";
  std::vector<std::vector<std::string>> rows{
      score_row(subject, "<b>" + escaped(subject.evaluation.target) + "</b>", subject.verdict.scores)};
  for (const Evaluation& other : subject.verdict.others)
    if (other.task == subject.evaluation.task)
      rows.push_back(score_row(subject, escaped(other.target), other.graphs.front().scores));
  return section("The targets", "Each has a predictor of its own. The main one comes first, here and below.",
                 table(score_heads(subject, "Target"), rows));
}

std::string searches(const Subject& subject) {
  const std::vector<SearchVerdict>& all = subject.verdict.searches;
  if (all.empty()) return "";
  std::vector<std::string> heads = score_heads(subject, "Search");
  heads.insert(heads.end(), {"Settings tried", "CPU, s"});
  std::vector<std::vector<std::string>> rows;
  std::vector<std::vector<Point>> curves;
  Axis across{"iteration", Axis::Kind::count};
  Axis up{subject.classifies() ? "least inner error" : "least inner RMSE"};
  for (const SearchVerdict& search : all) {
    rows.push_back(
        score_row(subject, legend_entry(class_colour(rows.size()), escaped(search.method)), search.scores));
    rows.back().insert(rows.back().end(), {std::to_string(search.evaluations), figure(search.cpu_s)});
    std::vector<Point>& curve = curves.emplace_back();
    for (const double error : search.curve) {
      curve.push_back({static_cast<double>(curve.size()), error});
      across.include(curve.back().x);
      up.include(error);
    }
  }
  Plot plot(across, up, 620, 280);
  for (std::size_t i = 0; i < curves.size(); ++i) plot.line(curves[i], class_colour(i));
  return section("Searches",
                 "The scores are on rows that no search saw. The curves are what each search saw: the best "
                 "error so far on its inner folds.",
                 table(heads, rows) + plot.svg("Convergence of the searches"));
}

std::string scores(const Subject& subject) {
  const GraphVerdict& verdict = subject.verdict;
  std::vector<std::vector<std::string>> rows{
      score_row(subject, "<b>" + escaped(verdict.graph) + "</b>", verdict.scores)};
  for (const Rival& rival : verdict.rivals)
    rows.push_back(score_row(subject, escaped(rival.name), rival.scores));
  return section(
      "Scores beside the trivial rivals",
      subject.classifies()
          ? "A rival needs no model. Precision and recall count every class the same, however rare."
          : "A rival needs no model. RMSE and MAE are in the target's unit, and RMSE weighs large "
            "errors more. An R² of 1 is perfect; 0 is no better than the mean.",
      table(score_heads(subject, ""), rows) + list(remarks(verdict)));
}

}  // namespace oreflow::core::report
