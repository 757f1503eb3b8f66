#pragma once

#include <condition_variable>
#include <deque>
#include <oreflow/waiting.hpp>
#include <thread>

#include "alarm_board.hpp"
#include "history/row_packer.hpp"
#include "history/settings.hpp"
#include "history/store.hpp"

namespace oreflow::history {

// Keeps one run of a line: its rows, its alarms and its pictures. A thread of its own writes them, so a
// failing disk costs the line nothing but an alarm. Its end writes all that is left.
class Recorder {
 public:
  static constexpr const char* kDiskAlarm = "history/disk";
  static constexpr const char* kClockAlarm = "history/clock";
  static constexpr const char* kReaderAlarm = "history/reader";

  struct Options {
    std::string line;
    std::filesystem::path folder;
    Run run;
    Settings settings;
    bool live = true;
    std::size_t queue_bytes = 16 << 20;
    std::function<double()> clock_s = wall_time_s;
  };
  struct Counts {
    std::uint64_t written = 0;
    std::uint64_t lost = 0;
  };

  Recorder(Options options, core::AlarmBoard& alarms, core::Log log);
  ~Recorder();

  // In order. When the queue is full, the oldest rows are lost, unless the line is a recording and the disk
  // is merely slower.
  void add(const core::Row& row);
  void add_picture(std::string jpeg);
  Counts counts() const;

 private:
  void queue_row(const core::Row& row, const Stamp& timed_by);
  void queue(News news);
  void keep_writing(const std::stop_token& stop);
  void write_all();
  bool take_batch();
  void on_failure(const std::string& cause);
  void on_caught_up();
  void tell_of_clock();
  Ms now() const { return to_ms(options_.clock_s()); }

  Options options_;
  core::AlarmBoard& alarms_;
  core::Log log_;

  mutable std::mutex mutex_;
  std::condition_variable_any changed_;
  SampleClock clock_;
  std::deque<News> queue_;
  std::size_t queued_bytes_ = 0;
  Counts counts_;
  bool failing_ = false;

  // Of the line's thread.
  RowPacker packer_;
  bool begun_ = false;
  std::vector<core::Row> undated_;

  // Of the writing thread.
  Store store_;
  std::vector<News> batch_;
  std::uint64_t lost_before_ = 0;
  std::string cause_;

  std::shared_ptr<void> listening_;
  std::jthread writer_;
};

}  // namespace oreflow::history
