// The writing end of a history, for one run and one thread.
#pragma once

#include <oreflow/host.hpp>
#include <utility>
#include <variant>

#include "history/history.hpp"
#include "history/size_cap.hpp"
#include "history/timeline.hpp"

namespace oreflow::history {

struct PackedRow {
  Moment moment;
  Sample sample;
  Verdict verdict;
  std::string cells;
};

struct AlarmNews {
  Moment moment;
  Alarm alarm;
  bool cleared = false;
};

// Of the sample before it.
struct PictureNews {
  std::string jpeg;
};

using News = std::variant<PackedRow, AlarmNews, PictureNews>;

class Store {
 public:
  Store(const std::filesystem::path& line_folder, Run run, double max_mb)
      : file_(line_folder / kFileName), run_(std::move(run)), cap_(max_mb) {}

  // All or nothing. It opens the file, or begins a new one where that has gone. After a failure it may be
  // called again.
  void write(const std::vector<News>& batch);

  std::uint64_t written() const { return progress_.written; }
  // Samples of a recording that is not later than what the history has.
  std::uint64_t left_out() const { return progress_.left_out; }
  // Of the latest sample's place, over its own time.
  Ms ahead() const { return progress_.ahead; }
  // By how much it has moved misdated samples back since this was last asked.
  Ms take_moved_back() { return std::exchange(progress_.moved_back, 0); }
  // One large transaction does that too, until the next few.
  bool is_log_overgrown() const { return progress_.overgrown_writes > 3; }

 private:
  struct Progress {
    bool opened = false;
    std::int64_t run = 0;
    Ms run_from = kNever;
    std::string source;
    Ms end = -kNever;
    Ms recording_from = -kNever;
    bool last_was_stored = false;
    Ms ahead = 0;
    Ms moved_back = 0;
    std::uint64_t overgrown_writes = 0;
    std::uint64_t written = 0;
    std::uint64_t left_out = 0;
  };

  void open();
  void follow_clock(const Moment& moment, Progress& progress);
  void add(const PackedRow& row, Progress& progress);
  void add(const AlarmNews& news, const Progress& progress);
  void add(const PictureNews& news, const Progress& progress);

  std::filesystem::path file_;
  Run run_;
  SizeCap cap_;
  std::unique_ptr<Database> database_;
  Progress progress_;
};

}  // namespace oreflow::history
