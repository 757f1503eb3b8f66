#include <fmt/format.h>

#include <cmath>

#include "report/sections.hpp"

namespace oreflow::core::report {
namespace {

std::string time_of(const Subject& subject, const Prediction& prediction) {
  if (!prediction.time_s) return "";
  return ", " + (subject.evaluation.wall_clock ? clock_time(*prediction.time_s, "%Y-%m-%d %H:%M:%S")
                                               : figure(*prediction.time_s) + " s");
}

std::string said(const Subject& subject, const Prediction& prediction) {
  return fmt::format("<b>{}</b>{}{}", subject.answer(prediction.predicted),
                     prediction.confidence ? " (" + percent(*prediction.confidence) + " sure)" : "",
                     prediction.uncertain ? ", marked uncertain" : "");
}

}  // namespace

std::string mistakes(const Subject& subject) {
  const GraphVerdict& verdict = subject.verdict;
  std::string figures;
  std::vector<std::vector<std::string>> rows;
  for (const std::size_t position : verdict.worst) {
    if (position >= verdict.predictions.size()) continue;
    const Prediction& prediction = verdict.predictions[position];
    const auto picture = verdict.pictures.find(prediction.frame);
    const std::string source(prediction.source);
    const std::string where = escaped(source) + time_of(subject, prediction);
    if (picture == verdict.pictures.end())
      rows.push_back({where, subject.answer(prediction.truth), said(subject, prediction)});
    else
      figures += fmt::format(
          "<figure>{}<figcaption>Labelled <b>{}</b>, model said {}<br/>{}</figcaption></figure>\n",
          image(picture->second, source), subject.answer(prediction.truth), said(subject, prediction), where);
  }
  return section("Worst mistakes",
                 "Check the label first: a bad mistake is often a wrong label or a fouled camera.",
                 (figures.empty() ? "" : "<div class=\"gallery\">" + figures + "</div>") +
                     table({"Sample", "Labelled", "Model said"}, rows, 3));
}

}  // namespace oreflow::core::report
