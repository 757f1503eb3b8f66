// Times the history on made-up rows as wide as monitor's, and leaves the line "month" in the state folder.
// Usage: time_history STATE
#include <fmt/core.h>

#include <cmath>
#include <ctime>
#include <oreflow/waiting.hpp>
#include <random>

#include "history/recorder.hpp"
#include "state_folder.hpp"

namespace oreflow::history {
namespace {

constexpr std::size_t kNumbers = 32;
constexpr double kFps = 25;
constexpr double kDayS = 86400;

const core::Log kLog = [](LogLevel /*level*/, const std::string& text) { fmt::print(stderr, "{}\n", text); };

double processor_s() { return static_cast<double>(std::clock()) / CLOCKS_PER_SEC; }

Recorder::Options options_for(core::StateFolder& state, const std::string& line, bool live) {
  Recorder::Options options{.line = line, .folder = state.take_line(line), .live = live};
  for (std::size_t i = 0; i < kNumbers; ++i)
    options.run.columns.push_back({{i == 0 ? "direction_deg" : fmt::format("value{}_mm", i)}});
  options.run.columns.push_back({{"class", "", ColumnKind::text}});
  options.run.columns.push_back({{"histogram", "", ColumnKind::vector}});
  return options;
}

core::Row row_at(double time_s) {
  static std::mt19937 random(1);
  core::Row row{
      .sample = {{.time_s = time_s, .wall_clock = true, .source = "camera", .origin = Origin::simulated}},
      .qualities = {kNumbers + 2, Quality::good}};
  row.cells.set(kNumbers + 1, std::vector(24, 1.0));
  const double swell = std::sin(time_s / 5000);
  row.cells.set(kNumbers, std::string(swell > 0.5 ? "wet" : "normal"));
  for (std::size_t i = 0; i < kNumbers; ++i)
    row.cells.set(i, 20 + 5 * swell + static_cast<double>(random()) / 1e9);
  return row;
}

void time_eight_lines(core::StateFolder& state) {
  constexpr int kLines = 8;
  constexpr int kSeconds = 15;
  core::AlarmBoard alarms(kLog);
  std::deque<Recorder> lines;
  for (int i = 0; i < kLines; ++i)
    lines.emplace_back(options_for(state, fmt::format("cell{}", i), true), alarms, kLog);
  const double start_s = steady_time_s();
  const double used_s = processor_s();
  for (int frame = 0; frame < kSeconds * kFps; ++frame) {
    pause_for(std::max(0.0, start_s + frame / kFps - steady_time_s()), {});
    const core::Row row = row_at(wall_time_s());
    for (Recorder& line : lines) line.add(row);
  }
  lines.clear();
  fmt::print("eight lines at 25 frames/s: {:.1f}% of a core\n", 100 * (processor_s() - used_s) / kSeconds);
}

// A roll-up's size does not depend on the frame rate, so only the last hour needs every frame.
void record_month(core::StateFolder& state, double end_s) {
  core::AlarmBoard alarms(kLog);
  Recorder line(options_for(state, "month", false), alarms, kLog);
  for (double time_s = end_s - 31 * kDayS; time_s < end_s;) {
    line.add(row_at(time_s));
    const double left_s = end_s - time_s;
    time_s += left_s > kDayS ? 30 : (left_s > 3600 ? 5 : 1 / kFps);
  }
}

void time_trends(const std::filesystem::path& folder, double end_s) {
  Names all;
  for (const Column& column : History(folder).columns())
    if (column.kind != ColumnKind::vector) all.push_back(column.name);
  for (const auto& [name, length_s] : {std::pair("a month", 31 * kDayS),
                                       {"a week", 7 * kDayS},
                                       {"a day", kDayS},
                                       {"an hour", 3600},
                                       {"30 minutes", 1800},
                                       {"5 minutes", 300}}) {
    fmt::print("trend of {}, 1000 points:", name);
    for (const Names& names : {Names{"value1_mm", "value31_mm", "class"}, all}) {
      const double start_s = steady_time_s();
      const double used_s = processor_s();
      History(folder).trend({end_s - length_s, end_s}, 1000, names);
      fmt::print("  {} columns {:.0f} ms (processor {:.0f} ms)", names.size(),
                 1000 * (steady_time_s() - start_s), 1000 * (processor_s() - used_s));
    }
    fmt::print("{}\n", length_s > 30 * kDayS ? "  target 300 ms" : "");
  }
}

}  // namespace
}  // namespace oreflow::history

int main(int argc, char** argv) try {
  using namespace oreflow::history;
  if (argc != 2) throw std::invalid_argument("usage: time_history STATE");
  oreflow::core::StateFolder state(argv[1]);
  time_eight_lines(state);
  const double end_s = std::floor(oreflow::wall_time_s());
  record_month(state, end_s);
  time_trends(state.line("month"), end_s);
  return 0;
} catch (const std::exception& error) {
  std::fputs(error.what(), stderr);
  return 1;
}
