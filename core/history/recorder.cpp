#include "history/recorder.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <csignal>
#include <oreflow/errors.hpp>
#include <utility>

namespace oreflow::history {
namespace {

using Change = core::AlarmBoard::Change;

constexpr std::chrono::milliseconds kWriteEvery(250);
constexpr std::chrono::milliseconds kRetryEvery(1000);
constexpr std::size_t kMostUndated = 100;

std::size_t size_of(const News& news) {
  if (const auto* picture = std::get_if<PictureNews>(&news)) return sizeof news + picture->jpeg.size();
  if (const auto* alarm = std::get_if<AlarmNews>(&news)) return sizeof news + alarm->alarm.message.size();
  const auto& row = std::get<PackedRow>(news);
  return sizeof news + row.cells.capacity() + row.sample.source.size() + row.verdict.reason.size();
}

bool is_row(const News& news) { return std::holds_alternative<PackedRow>(news); }

}  // namespace

Recorder::Recorder(Options options, core::AlarmBoard& alarms, core::Log log)
    : options_(std::move(options)),
      alarms_(alarms),
      log_(std::move(log)),
      clock_(options_.live),
      packer_(options_.run.columns.size(), options_.settings.vector_every_s),
      store_(options_.folder, options_.run, options_.settings.max_mb) {
  std::signal(SIGXFSZ, SIG_IGN);  // a limit on a file's size is then a failed write
  listening_ = alarms_.listen(options_.line, [this](Change change, const Alarm& alarm) {
    const std::scoped_lock lock(mutex_);
    queue(AlarmNews{clock_.between(now()), alarm, change == Change::cleared});
  });
  writer_ = std::jthread([this](const std::stop_token& stop) { keep_writing(stop); });
}

Recorder::~Recorder() {
  try {
    for (const core::Row& row : undated_) queue_row(row, row.sample);
    writer_.request_stop();
    writer_.join();
    listening_.reset();
    for (const Alarm& alarm : alarms_.active(options_.line))
      queue(AlarmNews{clock_.between(now()), alarm, true});
    write_all();
    if (failing_)
      log_(LogLevel::error, fmt::format("{}: the history lacks {} samples: {}", options_.line,
                                        counts_.lost - lost_before_ + std::ranges::count_if(batch_, is_row) +
                                            std::ranges::count_if(queue_, is_row),
                                        cause_));
    if (store_.left_out() > 0)
      log_(LogLevel::warning,
           fmt::format("{}: {} recorded samples were left out of the history, since they are older than its "
                       "end or are dated in the future: give such a recording a --state of its own",
                       options_.line, store_.left_out()));
    for (const char* name : {kDiskAlarm, kClockAlarm, kReaderAlarm}) alarms_.end(options_.line, name);
  } catch (...) {
    log_(LogLevel::error, options_.line + ": history: " + current_error());
  }
}

void Recorder::add(const core::Row& row) {
  // A recording that starts with unreadable files has not yet shown whether it has clock times.
  if (!begun_ && !options_.live && !row.sample.time_s && row.verdict.quality == Quality::bad &&
      undated_.size() < kMostUndated)
    return undated_.push_back(row);
  begun_ = true;
  for (const core::Row& earlier : undated_) queue_row(earlier, row.sample);
  undated_.clear();
  queue_row(row, row.sample);
}

void Recorder::queue_row(const core::Row& row, const Stamp& timed_by) {
  std::unique_lock lock(mutex_);
  const Moment moment = clock_.next(timed_by, now());
  if (!options_.live)
    changed_.wait(lock, [this] { return failing_ || queued_bytes_ < options_.queue_bytes / 2; });
  queue(PackedRow{moment, row.sample, row.verdict, packer_.pack(row, moment)});
}

void Recorder::add_picture(std::string jpeg) {
  const std::scoped_lock lock(mutex_);
  queue(PictureNews{std::move(jpeg)});
}

Recorder::Counts Recorder::counts() const {
  const std::scoped_lock lock(mutex_);
  return counts_;
}

void Recorder::queue(News news) {
  queued_bytes_ += size_of(news);
  queue_.push_back(std::move(news));
  if (!failing_ && queued_bytes_ >= options_.queue_bytes / 16) changed_.notify_all();
  // Alarms are the last to go, unless they are many.
  constexpr std::ptrdiff_t kMostAlarmsSpared = 1000;
  while (queued_bytes_ > options_.queue_bytes) {
    const auto last = queue_.begin() + std::min(kMostAlarmsSpared, std::ssize(queue_) - 1);
    const auto oldest = std::find_if(
        queue_.begin(), last, [](const News& item) { return !std::holds_alternative<AlarmNews>(item); });
    queued_bytes_ -= size_of(*oldest);
    counts_.lost += is_row(*oldest) ? 1 : 0;
    queue_.erase(oldest);
  }
}

void Recorder::keep_writing(const std::stop_token& stop) {
  while (!stop.stop_requested()) {
    {
      std::unique_lock lock(mutex_);
      changed_.wait_for(lock, stop, failing_ ? kRetryEvery : kWriteEvery,
                        [this] { return !failing_ && queued_bytes_ >= options_.queue_bytes / 16; });
    }
    write_all();
  }
}

// A batch that failed is tried again as it is. True if more is waiting.
bool Recorder::take_batch() {
  const std::scoped_lock lock(mutex_);
  const std::size_t room = batch_.empty() ? options_.queue_bytes / 64 : 0;
  for (std::size_t taken = 0; !queue_.empty() && taken < room; queue_.pop_front()) {
    taken += size_of(queue_.front());
    queued_bytes_ -= size_of(queue_.front());
    batch_.push_back(std::move(queue_.front()));
  }
  changed_.notify_all();
  return !queue_.empty();
}

void Recorder::write_all() {
  for (bool more = true; more;) {
    more = take_batch();
    if (batch_.empty()) return;
    try {
      store_.write(batch_);
    } catch (const std::exception& error) {
      return on_failure(error.what());
    }
    batch_.clear();
    const std::scoped_lock lock(mutex_);
    failing_ = false;
    counts_.written = store_.written();
  }
  on_caught_up();
}

void Recorder::on_failure(const std::string& cause) {
  cause_ = cause;
  {
    const std::scoped_lock lock(mutex_);
    failing_ = true;
  }
  changed_.notify_all();
  alarms_.raise(options_.line, kDiskAlarm,
                fmt::format("cannot write {}; {} samples lost so far", cause, counts().lost - lost_before_));
}

void Recorder::on_caught_up() {
  const std::uint64_t lost_so_far = counts().lost;
  const std::uint64_t lost = lost_so_far - std::exchange(lost_before_, lost_so_far);
  if (const std::string cause = std::exchange(cause_, ""); !cause.empty() || lost > 0) {
    const std::string story =
        fmt::format("{}; {} samples were lost",
                    cause.empty() ? "the disk was too slow" : "could not write " + cause, lost);
    if (!cause.empty()) log_(LogLevel::warning, options_.line + ": history " + story);
    alarms_.raise(options_.line, kDiskAlarm, story);
    alarms_.clear(options_.line, kDiskAlarm);
  }
  if (store_.is_log_overgrown())
    alarms_.raise(options_.line, kReaderAlarm,
                  "a program keeps a query of history.sqlite open, so history.sqlite-wal grows past the size "
                  "cap: close that program");
  else
    alarms_.clear(options_.line, kReaderAlarm);
  tell_of_clock();
}

void Recorder::tell_of_clock() {
  if (const Ms shift = store_.take_moved_back(); shift > 0) {
    alarms_.clear(options_.line, kClockAlarm);
    alarms_.raise(
        options_.line, kClockAlarm,
        fmt::format("the clock was {} s ahead: what was stored meanwhile has been moved back by as much",
                    shift / 1000));
    alarms_.clear(options_.line, kClockAlarm);
  }
  if (options_.live && store_.ahead() > kClockSlack)
    alarms_.raise(
        options_.line, kClockAlarm,
        fmt::format("the clock is {} s behind the history's end, so samples are stored with later times: "
                    "set the clock, wait for it to catch up, or move history.sqlite aside",
                    store_.ahead() / 1000));
  else if (store_.ahead() == 0)
    alarms_.clear(options_.line, kClockAlarm);
}

}  // namespace oreflow::history
