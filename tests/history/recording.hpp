// Feeds a history as a line would.
#pragma once

#include "history/recorder.hpp"
#include "support/files.hpp"

namespace oreflow::testing {

// 2026-03-29 00:00 UTC, an hour before Europe's clocks go forward.
inline constexpr double kStartS = 1774742400;

inline const std::vector<history::Column> kColumns{{{"size_mm"}, "sizes"},
                                                   {{"direction_deg"}, "motion"},
                                                   {{"class", "", ColumnKind::text}, "model"},
                                                   {{"bins", "", ColumnKind::vector}, "sizes"}};
inline const history::Names kNames{"size_mm", "direction_deg", "class", "bins"};

class Recording {
 public:
  explicit Recording(const std::filesystem::path& folder, history::Recorder::Options options = {})
      : width_(options.run.columns.empty() ? kColumns.size() : options.run.columns.size()) {
    std::filesystem::create_directories(folder);
    options.line = "cell";
    options.folder = folder;
    if (options.run.columns.empty()) options.run.columns = kColumns;
    sample.origin = options.live ? Origin::live : Origin::replayed;
    recorder.emplace(std::move(options), alarms, log_);
  }

  void add(std::optional<double> time_s, Record cells, Verdict verdict = {}) {
    sample.time_s = time_s;
    const Quality quality = verdict.quality;
    recorder->add({sample, std::move(verdict), std::move(cells), {width_, quality}});
    ++sample.sequence;
  }
  void finish() { recorder.reset(); }

  std::string messages;  // read it only after `finish`
  Sample sample{{.wall_clock = true, .source = "camera"}};

 private:
  std::size_t width_;
  core::Log log_ = [this](LogLevel /*level*/, const std::string& text) { messages += text + "\n"; };

 public:
  core::AlarmBoard alarms{[](LogLevel /*level*/, const std::string& /*text*/) {}};
  std::optional<history::Recorder> recorder;
};

inline std::vector<history::Entry> entries_in(const std::filesystem::path& folder,
                                              const history::Names& names = kNames) {
  std::vector<history::Entry> entries;
  history::History(folder).samples({}, names, [&](const history::Entry& entry) {
    entries.push_back(entry);
    return true;
  });
  return entries;
}

}  // namespace oreflow::testing
