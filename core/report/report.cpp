#include "report/report.hpp"

#include <fmt/format.h>

#include "report/sections.hpp"

namespace oreflow::core {
namespace {

constexpr std::string_view kStyle = R"(
body { font: 15px/1.5 system-ui, sans-serif; color: #222b33; background: #fff; max-width: 880px;
       margin: 2em auto; padding: 0 1em; overflow-wrap: break-word; print-color-adjust: exact }
h1 { font-size: 1.6em; margin: 0 }
h2 { margin: 2em 0 0; padding-bottom: .2em; border-bottom: 2px solid #222b33; break-after: avoid }
h3 { margin: 1.8em 0 0; break-after: avoid }
a { color: #1f6fb2 }
.guide { color: #59636e; margin: .1em 0 .8em; break-after: avoid }
.verdict { font-size: 1.1em; margin: 1em 0; padding: .1em 1em; background: #eef4fa; border-left: 5px solid #1f6fb2 }
.poor { background: #fdf1e7; border-color: #d55e00 }
.wide { overflow-x: auto }
table { border-collapse: collapse; font-variant-numeric: tabular-nums }
th, td { padding: .2em 1.4em .2em 0; text-align: left; border-bottom: 1px solid #e3e7eb }
th { color: #59636e; font-weight: 600 }
.n { text-align: right; white-space: nowrap }
.bar { display: block; height: .8em }
.row { display: flex; flex-wrap: wrap; gap: 1em 24px; align-items: flex-start }
.gallery { display: grid; grid-template-columns: repeat(auto-fill, minmax(200px, 1fr)); gap: 1em }
figure { margin: 0; max-width: 100% }
figcaption { font-size: .85em; color: #59636e }
.key { white-space: nowrap; margin-right: .6em }
img { width: 100%; display: block }
svg { max-width: 100%; font-size: 12px; fill: #222b33 }
.grid { stroke: #e9edf0 }
.frame { fill: none; stroke: #b5bdc5 }
.heat rect { stroke: #e3e7eb }
.pale { fill: #fff }
.halo { font-weight: 600; paint-order: stroke; stroke: #fff; stroke-width: 3px }
figure, svg, tr, .verdict { break-inside: avoid }
@media print { body { margin: 0; font-size: 12px } }
)";

constexpr const char* kSimulated =
    "<div class=\"verdict poor\"><p><b>The data is simulated.</b> These figures show that the method runs, "
    "and say nothing about a real plant.</p></div>\n";

std::string page(const std::string& title, const std::string& body) {
  return fmt::format(R"(<!DOCTYPE html>
<html lang="en"><head><meta charset="utf-8"/>
<meta name="viewport" content="width=device-width, initial-scale=1"/>
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src data:; style-src 'unsafe-inline'"/>
<title>{}</title><style>{}</style></head>
<body>
{}</body></html>
)",
                     title, kStyle, body);
}

}  // namespace

std::string html_report(const Evaluation& evaluation) {
  using namespace report;
  const std::string title = "Evaluation of " + escaped(evaluation.target);
  std::string body = fmt::format("<h1>{}</h1>\n<p class=\"guide\">{}, scored by {}</p>\n", title,
                                 escaped(evaluation.input), escaped(evaluation.method));
  if (!evaluation.graphs.empty()) body += verdict_in_words({evaluation, evaluation.graphs.front()});
  if (evaluation.simulated) body += kSimulated;
  body += graph_ranking(evaluation);
  std::size_t rank = 0;
  for (const GraphVerdict& verdict : evaluation.graphs) {
    body += fmt::format("<h2 id=\"graph{}\">{}</h2>\n", ++rank, escaped(verdict.graph));
    for (const auto part : {targets, scores, searches, agreement, features, sweep, maps, mistakes})
      body += part({evaluation, verdict});
    for (const Evaluation& other : verdict.others) {
      body += fmt::format("<h2>{}: {}</h2>\n", escaped(verdict.graph), escaped(other.target));
      for (const auto part : {scores, searches, agreement}) body += part({other, other.graphs.front()});
    }
  }
  return page(title, body);
}

std::string html_report(const std::vector<SegmenterVerdict>& verdicts) {
  using namespace report;
  const SegmenterVerdict& best = verdicts.front();
  std::vector<std::vector<std::string>> ranking;
  std::string details;
  for (const SegmenterVerdict& verdict : verdicts) {
    ranking.push_back({escaped(verdict.graph), escaped(verdict.type), figure(verdict.ap),
                       percent(verdict.count_error), percent(verdict.d32_error),
                       std::to_string(verdict.scored_frames)});
    std::vector<std::vector<std::string>> rows;
    rows.reserve(verdict.frames.size());
    for (const FrameScore& frame : verdict.frames)
      rows.push_back({escaped(frame.source), figure(frame.ap.value_or(NAN)), figure(frame.count),
                      figure(frame.true_count), figure(frame.d32_px.value_or(NAN)),
                      figure(frame.true_d32_px.value_or(NAN))});
    details += section(escaped(verdict.graph), "Frame by frame.",
                       table({"Frame", "AP", "Bubbles", "True bubbles", "D32, px", "True D32, px"}, rows));
  }
  const std::string title = "Evaluation of segmenters";
  return page(
      title,
      fmt::format(
          "<h1>{}</h1>\n<p class=\"guide\">{}</p>\n{}{}{}", title, escaped(best.input),
          best.simulated ? kSimulated : "",
          section("Ranking", "Best first. An AP of 1 is perfect. Errors are relative to the truth.",
                  table({"Graph", "Segmenter", "AP", "Count error", "D32 error", "Frames"}, ranking, 2)),
          details));
}

}  // namespace oreflow::core
