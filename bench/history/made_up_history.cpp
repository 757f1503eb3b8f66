// Made-up rows with monitor's main columns and a class, at 25 frames/s.
//   made_up_history STATE LINE ROWS   from 2026-03-04 06:00 UTC, as the line's history and as the ordinary
//                                     table `samples` in STATE/LINE.sqlite
//   made_up_history STATE             gives what it costs to keep eight live lines
#include <fmt/format.h>
#include <sqlite3.h>

#include <cmath>
#include <ctime>
#include <random>

#include "history/recorder.hpp"
#include "state_folder.hpp"

namespace oreflow::history {
namespace {

constexpr std::array kNumbers{"bubble_count", "d10_px",     "d50_px",     "d90_px",        "d32_px",
                              "shift_x_px",   "shift_y_px", "speed_px_s", "direction_deg", "stability",
                              "red",          "green",      "blue",       "energy",        "entropy",
                              "inertia",      "correlation"};
constexpr double kFps = 25;
constexpr double kStartS = 1772604000;

void log(LogLevel /*level*/, const std::string& text) { fmt::print(stderr, "{}\n", text); }

Recorder::Options options_for(core::StateFolder& state, const std::string& line, bool live) {
  Recorder::Options options{.line = line, .folder = state.take_line(line), .live = live};
  // A node for each, so that a report has its usual six charts.
  for (const char* name : kNumbers) options.run.columns.push_back({{name}, fmt::format("{}_node", name)});
  options.run.columns.push_back({{"class", "", ColumnKind::text}});
  return options;
}

core::Row row_at(double time_s, std::uint64_t frame) {
  static std::mt19937 random(1);
  core::Row row{
      .sample = {{.time_s = time_s, .wall_clock = true, .source = "camera", .origin = Origin::simulated},
                 frame},
      .qualities = {kNumbers.size() + 1, Quality::good}};
  const double swell = std::sin(time_s / 5000);
  row.cells.set(kNumbers.size(), std::string(swell > 0.5 ? "wet" : "normal"));
  for (std::size_t i = 0; i < kNumbers.size(); ++i)
    row.cells.set(i, 20 + 5 * swell + static_cast<double>(random()) / 1e9);
  return row;
}

class PlainTable {
 public:
  explicit PlainTable(const std::filesystem::path& file) {
    sqlite3_open(file.c_str(), &database_);
    run(fmt::format(
        "BEGIN; CREATE TABLE samples(time_ms INTEGER PRIMARY KEY, frame, source, quality, reason, "
        "{}, class, origin)",
        fmt::join(kNumbers, ", ")));
    const std::string insert =
        fmt::format("INSERT INTO samples VALUES (?, ?, 'camera', 'good', '', {}, ?, 'simulated')",
                    fmt::join(std::vector(kNumbers.size(), '?'), ", "));
    sqlite3_prepare_v2(database_, insert.c_str(), -1, &insert_, nullptr);
  }
  ~PlainTable() {
    sqlite3_finalize(insert_);
    sqlite3_close(database_);
  }

  void add(const core::Row& row) {
    int bound = 0;
    sqlite3_bind_int64(insert_, ++bound, to_ms(row.sample.time_s.value_or(0)));
    sqlite3_bind_int64(insert_, ++bound, static_cast<std::int64_t>(row.sample.sequence));
    for (std::size_t i = 0; i < kNumbers.size(); ++i)
      sqlite3_bind_double(insert_, ++bound, row.cells[i].number().value_or(0));
    sqlite3_bind_text(insert_, ++bound, row.cells[kNumbers.size()].text()->c_str(), -1, SQLITE_STATIC);
    if (sqlite3_step(insert_) != SQLITE_DONE) throw std::runtime_error(sqlite3_errmsg(database_));
    sqlite3_reset(insert_);
  }
  void run(const std::string& sql) {
    if (sqlite3_exec(database_, sql.c_str(), nullptr, nullptr, nullptr) != SQLITE_OK)
      throw std::runtime_error(sqlite3_errmsg(database_));
  }

 private:
  sqlite3* database_ = nullptr;
  sqlite3_stmt* insert_ = nullptr;
};

void record(core::StateFolder& state, const std::string& line, std::uint64_t rows) {
  core::AlarmBoard alarms(log);
  Recorder history(options_for(state, line, false), alarms, log);
  PlainTable table(state.root() / (line + ".sqlite"));
  for (std::uint64_t frame = 0; frame < rows; ++frame) {
    const core::Row row = row_at(kStartS + static_cast<double>(frame) / kFps, frame);
    history.add(row);
    table.add(row);
  }
  table.run("COMMIT");
}

void time_eight_lines(core::StateFolder& state) {
  constexpr int kLines = 8;
  constexpr int kSeconds = 10;
  core::AlarmBoard alarms(log);
  std::deque<Recorder> lines;
  for (int i = 0; i < kLines; ++i)
    lines.emplace_back(options_for(state, fmt::format("cell{}", i), true), alarms, log);
  const double start_s = steady_time_s();
  const std::clock_t used = std::clock();
  for (int frame = 0; frame < kSeconds * kFps; ++frame) {
    pause_for(std::max(0.0, start_s + frame / kFps - steady_time_s()), {});
    const core::Row row = row_at(wall_time_s(), frame);
    for (Recorder& line : lines) line.add(row);
  }
  lines.clear();
  fmt::print("  keeping eight lines at 25 frames/s takes {:.1f}% of a core\n",
             100.0 * static_cast<double>(std::clock() - used) / CLOCKS_PER_SEC / kSeconds);
}

}  // namespace
}  // namespace oreflow::history

int main(int argc, char** argv) try {
  if (argc != 2 && argc != 4) throw std::invalid_argument("usage: made_up_history STATE [LINE ROWS]");
  oreflow::core::StateFolder state(argv[1]);
  if (argc == 4)
    oreflow::history::record(state, argv[2], std::stoull(argv[3]));
  else
    oreflow::history::time_eight_lines(state);
  return 0;
} catch (const std::exception& error) {
  std::fputs(error.what(), stderr);
  return 1;
}
