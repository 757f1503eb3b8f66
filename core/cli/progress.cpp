#include "cli/progress.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace oreflow::cli {
namespace {

constexpr std::size_t kBarWidth = 24;
constexpr std::size_t kReasonsShown = 5;
constexpr std::size_t kNodesShown = 30;

std::string reasons_text(const core::LineReport& report) {
  std::vector<std::pair<std::string, std::uint64_t>> reasons(report.reasons.begin(), report.reasons.end());
  std::ranges::stable_sort(reasons, std::greater(), [](const auto& reason) { return reason.second; });
  reasons.resize(std::min(reasons.size(), kReasonsShown));
  std::string text;
  std::uint64_t others = report.samples - report.by_quality[0];
  for (const auto& [reason, count] : reasons) {
    text += fmt::format("\n  {} x {}", count, reason);
    others -= count;
  }
  return others > 0 ? text + fmt::format("\n  {} for other reasons", others) : text;
}

std::string times_text(std::vector<core::LineReport::NodeTime> nodes) {
  core::Clock::duration all(1);
  for (const auto& node : nodes) all += node.worked;
  if (nodes.size() > kNodesShown) {
    std::ranges::stable_sort(nodes, std::greater(), &core::LineReport::NodeTime::worked);
    nodes.resize(kNodesShown);
  }
  std::string text =
      fmt::format("\n  {:14} {:32} {:>9} {:>10} {:>6}", "node", "type", "calls", "ms/call", "share");
  for (const auto& node : nodes) {
    const double ms = std::chrono::duration<double, std::milli>(node.worked).count();
    text += fmt::format("\n  {:14} {:32} {:9} {:>10} {:5.0f}%", node.name, node.type, node.calls,
                        node.calls > 0 ? fmt::format("{:.3f}", ms / static_cast<double>(node.calls)) : "",
                        100.0 * static_cast<double>(node.worked.count()) / static_cast<double>(all.count()));
  }
  return text;
}

}  // namespace

std::string progress_text(const std::vector<core::LineReport>& reports, double elapsed_s) {
  std::uint64_t done = 0;
  std::uint64_t bad = 0;
  std::uint64_t total = 0;
  bool finite = true;
  for (const core::LineReport& report : reports) {
    done += report.samples;
    bad += report.by_quality[static_cast<std::size_t>(Quality::bad)];
    total += std::max(report.total.value_or(0), report.samples);
    finite = finite && report.total;
  }
  const double rate = static_cast<double>(done) / elapsed_s;
  const std::string pace = fmt::format("{:.0f}/s{}", rate, bad > 0 ? fmt::format(", {} bad", bad) : "");
  if (!finite || done == 0) return fmt::format("{} samples, {}", done, pace);
  const auto left_s = static_cast<long>(static_cast<double>(total - done) / rate);
  return fmt::format("[{:{}}] {:3}% {}/{}, {}, {}:{:02} left", std::string(kBarWidth * done / total, '#'),
                     kBarWidth, 100 * done / total, done, total, pace, left_s / 60, left_s % 60);
}

std::string summary_text(const core::LineReport& report, double elapsed_s) {
  return fmt::format("{}: {} samples in {:.2f} s ({:.0f}/s): {} good, {} uncertain, {} bad, {} dropped",
                     report.name, report.samples, elapsed_s, static_cast<double>(report.samples) / elapsed_s,
                     report.by_quality[0], report.by_quality[1], report.by_quality[2], report.dropped) +
         reasons_text(report) + times_text(report.nodes);
}

}  // namespace oreflow::cli
