#include "runtime/line_report.hpp"

namespace oreflow::core {

LineReport::LineReport(const Graph& graph) : name(graph.name) {
  for (const GraphNode& node : graph.nodes) nodes.push_back({node.name, node.type_name});
}

void LineReport::count(const Slot& slot) {
  Verdict worst;
  for (std::size_t i = 0; i < nodes.size(); ++i) {
    const Step& step = slot.steps[i];
    worst.inherit(step.verdict);
    if (!step.called) continue;
    ++nodes[i].calls;
    nodes[i].worked += step.worked;
    if (step.failed && nodes[i].errors++ == 0) nodes[i].first_error = step.verdict.reason;
  }
  ++samples;
  ++by_quality.at(static_cast<std::size_t>(worst.quality));
  if (worst.quality != Quality::good && (reasons.size() < kMaxReasons || reasons.contains(worst.reason)))
    ++reasons[worst.reason];
}

}  // namespace oreflow::core
