#include <fmt/format.h>

#include <algorithm>
#include <oreflow/sampling.hpp>

#include "report/plot.hpp"
#include "report/sections.hpp"
#include "report/statistics.hpp"

namespace oreflow::core::report {
namespace {

constexpr std::size_t kMostValues = 4'000'000;
constexpr std::size_t kRanked = 20;
constexpr std::size_t kCorrelated = 12;

struct Feature {
  std::string text;
  std::vector<double> values;
  double score = NAN;

  double strength() const { return std::isnan(score) ? -1 : std::abs(score); }
};

std::vector<Feature> ranked_features(const Subject& subject, const std::vector<std::size_t>& rows) {
  const GraphVerdict& verdict = subject.verdict;
  std::vector<Feature> features;
  for (const std::string& name : verdict.features) features.push_back({name});
  std::vector<double> truths;
  for (const std::size_t row : rows) {
    truths.push_back(verdict.predictions[row].truth);
    for (std::size_t feature = 0; feature < features.size(); ++feature)
      features[feature].values.push_back(subject.value(row, feature));
  }
  for (Feature& feature : features)
    feature.score = (subject.classifies() ? f_score : correlation)(feature.values, truths);
  std::ranges::stable_sort(features, std::greater(), &Feature::strength);
  return features;
}

std::string ranking(const Subject& subject, const std::vector<Feature>& features) {
  const std::vector<std::string>& selected = subject.verdict.selected;
  double full = subject.classifies() ? 1e-9 : 1;
  for (const Feature& feature : features)
    if (std::isfinite(feature.score)) full = std::max(full, feature.strength());
  std::vector<std::vector<std::string>> rows;
  for (std::size_t rank = 0; rank < features.size() && rows.size() < 2 * kRanked; ++rank) {
    const Feature& feature = features[rank];
    const auto pick = std::ranges::find(selected, feature.text);
    const bool kept = pick != selected.end();
    if (rank >= kRanked && !kept) continue;
    rows.push_back({fmt::format("{}. {}", rank + 1, escaped(feature.text)),
                    fmt::format(R"(<span class="bar" style="width:{:.0f}px;background:{}"></span>)",
                                260 * std::clamp(feature.strength() / full, 0.0, 1.0),
                                kept || selected.empty() ? kBlue : kGrey),
                    std::isinf(feature.score) ? "∞" : figure(feature.score)});
    if (!selected.empty())
      rows.back().push_back(kept ? fmt::format("pick {}", pick - selected.begin() + 1) : "");
  }
  std::vector<std::string> heads{"Feature", "", subject.classifies() ? "F-score" : "Correlation"};
  if (!selected.empty()) heads.emplace_back("Kept");
  return table(heads, rows, 2);
}

std::string correlations(std::span<const Feature> features) {
  if (features.size() < 2) return "";
  HeatMap map;
  for (const Feature& first : features) {
    map.texts.push_back(first.text);
    for (const Feature& second : features) {
      const double value = correlation(first.values, second.values);
      map.cells.push_back({value, std::isnan(value) ? "" : fmt::format("{:.2f}", value)});
    }
  }
  return map.svg("correlations");
}

}  // namespace

std::string features(const Subject& subject) {
  if (!subject.has_features()) return "";
  const GraphVerdict& verdict = subject.verdict;
  const auto rows = spread_sample(verdict.predictions.size(), kMostValues / (verdict.features.size() + 20));
  const std::vector<Feature> ranked = ranked_features(subject, rows);
  const std::string guide = fmt::format(
      "How well each feature alone {} ({}, {}).{}",
      subject.classifies() ? "parts the classes" : "follows " + subject.target(),
      counted(ranked.size(), "feature"), counted(rows.size(), "row"),
      verdict.selected.empty() ? ""
                               : " The selector may pass over a strong feature that repeats one it has.");
  return section("Feature ranking", guide, ranking(subject, ranked)) +
         section("Correlations", "Among the strongest features. Two near 1 or −1 say the same thing.",
                 correlations(std::span(ranked).first(std::min(ranked.size(), kCorrelated))));
}

std::string sweep(const Subject& subject) {
  if (subject.verdict.sweep.size() < 2) return "";
  Axis across{"features kept", Axis::Kind::count};
  Axis up{subject.classifies() ? "accuracy (%)" : "RMSE"};
  std::vector<Point> points;
  for (const auto& [count, score] : subject.verdict.sweep) {
    points.push_back({static_cast<double>(count), subject.classifies() ? 100 * score : score});
    across.include(points.back().x);
    up.include(points.back().y);
  }
  Plot plot(across, up, 640, 280);
  plot.line(points, kBlue);
  plot.dots(points, kBlue, 3.5);
  const std::size_t sampled = subject.verdict.sweep_rows;
  return section(
      "How many features are needed",
      "The score with only the best few. Where the curve flattens, more add nothing. Its best point "
      "flatters a little, as it is picked on the same rows." +
          (sampled > 0 ? " It learns from and is scored on a sample of " + counted(sampled, "row") + "."
                       : ""),
      plot.svg("score against the number of features"));
}

}  // namespace oreflow::core::report
