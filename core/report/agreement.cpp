#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <oreflow/sampling.hpp>

#include "report/plot.hpp"
#include "report/sections.hpp"

namespace oreflow::core::report {
namespace {

constexpr std::size_t kMostDots = 2000;

std::string confusion(const Subject& subject) {
  const auto& counts = subject.verdict.scores.confusion;
  const std::vector<std::string>& classes = subject.evaluation.classes;
  const auto fits = [&](const auto& row) { return row.size() == classes.size(); };
  if (!fits(counts) || !std::ranges::all_of(counts, fits)) return "";
  HeatMap map{classes};
  std::vector<std::vector<std::string>> rows;
  for (std::size_t truth = 0; truth < classes.size(); ++truth) {
    const double total = std::accumulate(counts[truth].begin(), counts[truth].end(), 0.0);
    double said = 0;
    for (std::size_t other = 0; other < classes.size(); ++other) {
      const std::size_t count = counts[truth][other];
      said += counts[other][truth];
      map.cells.push_back(
          {(other == truth ? 1 : -1) * std::sqrt(count / total), count == 0 ? "" : std::to_string(count)});
    }
    rows.push_back({escaped(classes[truth]), fmt::format("{:.0f}", total),
                    percent(counts[truth][truth] / total), percent(counts[truth][truth] / said)});
  }
  return section(
      "Confusion matrix",
      "Each row is a true class, and each column what the model said. Blue is right and orange is wrong.",
      "<div class=\"row\">" + map.svg("confusion matrix") +
          table({"Class", "Rows", "Found", "Right when said"}, rows) + "</div>");
}

// The worst are always among them, so that thinning cannot flatter.
std::vector<const Prediction*> plotted(const GraphVerdict& verdict) {
  std::vector<std::size_t> positions = spread_sample(verdict.predictions.size(), kMostDots);
  for (const std::size_t position : verdict.worst)
    if (position < verdict.predictions.size() && std::ranges::count(positions, position) == 0)
      positions.insert(std::ranges::upper_bound(positions, position), position);
  std::vector<const Prediction*> predictions;
  predictions.reserve(positions.size());
  for (const std::size_t position : positions) predictions.push_back(&verdict.predictions[position]);
  return predictions;
}

std::string parity_plot(const Subject& subject, const std::vector<const Prediction*>& predictions,
                        const Axis& range) {
  std::vector<Point> points;
  points.reserve(predictions.size());
  for (const Prediction* prediction : predictions)
    points.push_back({prediction->truth, prediction->predicted});
  Axis measured = range;
  Axis estimated = range;
  measured.title = "measured " + range.title;
  estimated.title = "estimated " + subject.target();
  Plot plot(measured, estimated, 440, 416);
  plot.line({{range.low, range.low}, {range.high, range.high}}, kGrey, true);
  plot.dots(points, kBlue, points.size() > 400 ? 1.8 : 3);
  return plot.svg("parity plot");
}

std::string time_plot(const Subject& subject, std::vector<const Prediction*> predictions, const Axis& range) {
  const auto time_of = [](const Prediction* prediction) { return prediction->time_s; };
  // The clips of a recording may each count from zero.
  const bool is_clock = subject.evaluation.wall_clock;
  const bool timed =
      std::ranges::all_of(predictions, [&](const Prediction* one) { return bool(time_of(one)); }) &&
      (is_clock || std::ranges::is_sorted(predictions, {}, time_of));
  if (timed) std::ranges::stable_sort(predictions, {}, time_of);
  Axis across{"frame", Axis::Kind::count};
  if (timed) across = is_clock ? Axis{"time", Axis::Kind::clock} : Axis{"time (s)"};
  std::vector<Point> measured;
  std::vector<Point> estimated;
  for (const Prediction* prediction : predictions) {
    const double when = timed ? *prediction->time_s : prediction->frame;
    across.include(when);
    measured.push_back({when, prediction->truth});
    estimated.push_back({when, prediction->predicted});
  }
  Plot plot(across, range, 880, 300);
  plot.line(measured, kInk);
  plot.dots(estimated, kBlue, estimated.size() > 400 ? 1.8 : 3);
  return plot.svg("time plot") + "<p>" + legend_entry(kInk, "measured", "—") +
         legend_entry(kBlue, "estimated") + "</p>";
}

}  // namespace

std::string agreement(const Subject& subject) {
  if (subject.classifies()) return confusion(subject);
  const std::vector<const Prediction*> predictions = plotted(subject.verdict);
  if (predictions.empty()) return "";
  Axis range{subject.target()};
  for (const Prediction* prediction : predictions) {
    range.include(prediction->truth);
    range.include(prediction->predicted);
  }
  const std::string thinned = predictions.size() < subject.verdict.predictions.size()
                                  ? " A sample of " + counted(predictions.size(), "row") + " is drawn."
                                  : "";
  return section("Parity plot", "A perfect estimate lies on the dashed line." + thinned,
                 parity_plot(subject, predictions, range)) +
         section("Over time",
                 "Long runs on one side of the line are drift that the features do not see." + thinned,
                 time_plot(subject, predictions, range));
}

}  // namespace oreflow::core::report
