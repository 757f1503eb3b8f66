#include "history/store.hpp"

#include <algorithm>
#include <oreflow/secret.hpp>
#include <oreflow/waiting.hpp>

#include "history/misdated.hpp"
#include "history/runs.hpp"
#include "history/tiers.hpp"

namespace oreflow::history {
namespace {

constexpr int kPatienceMs = 2000;
// One misdated file must not carry the history's end off into the future.
constexpr double kFurthestAheadS = 2 * 86400;

}  // namespace

void Store::open() {
  database_.reset();
  progress_ = {.written = progress_.written, .left_out = progress_.left_out};
  auto opened = Database::create(file_, kPatienceMs);
  // A commit then outlives the process without waiting for the disk.
  opened->script("PRAGMA synchronous = NORMAL; PRAGMA secure_delete = OFF");
  cap_.prepare(*opened);
  database_ = std::move(opened);
}

void Store::write(const std::vector<News>& batch) {
  if (!database_ || !database_->is_in_place()) open();
  Transaction writing(*database_, Transaction::Kind::write);
  Progress progress = progress_;
  if (!progress.opened) {
    progress.opened = true;
    progress.recording_from = progress.end = read_reaches(*database_)[0].done_until;
    // Those that a crash left standing.
    database_->run("UPDATE alarms SET cleared_ms = max(time_ms, ?) WHERE cleared_ms IS NULL", progress.end);
  }
  for (const News& news : batch) std::visit([&](const auto& item) { add(item, progress); }, news);
  if (progress.written > progress_.written) {
    database_->run("UPDATE tiers SET done_until_ms = ? WHERE tier = 0", progress.end);
    roll_up(*database_);
    cap_.enforce(*database_);
  }
  writing.commit();
  progress.overgrown_writes = cap_.is_log_overgrown(*database_) ? progress.overgrown_writes + 1 : 0;
  progress_ = std::move(progress);
}

void Store::follow_clock(const Moment& moment, Progress& progress) {
  const Ms behind = progress.end - moment.time;
  const bool has_stepped = behind > kClockSlack && std::abs(behind - progress.ahead) > kClockSlack;
  if (!moment.current || !has_stepped) return;
  // After a short step, the times of earlier runs are as likely to be right as the clock is.
  const Ms shift =
      move_back_misdated(*database_, moment, progress.end, behind > kDay ? -kNever : progress.run_from);
  progress.end -= shift;
  progress.run_from = std::min(progress.run_from, progress.end);
  progress.moved_back += shift;
}

void Store::add(const PackedRow& row, Progress& progress) {
  const Moment& moment = row.moment;
  const Sample& sample = row.sample;
  progress.last_was_stored = !moment.recorded || (moment.time >= progress.recording_from &&
                                                  to_s(moment.time) < wall_time_s() + kFurthestAheadS);
  if (!progress.last_was_stored) {
    ++progress.left_out;
    return;
  }
  if (moment.recorded) progress.recording_from = moment.time;
  follow_clock(moment, progress);
  const Ms time = place(moment, progress.end);
  if (progress.run == 0) {
    progress.run = begin_run(*database_, run_, time, without_passwords(sample.source));
    progress.run_from = time;
    progress.source = sample.source;
  }
  const bool is_own_time = sample.time_s && to_ms(*sample.time_s) == time;
  database_->run(
      "INSERT INTO samples VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", time, progress.run,
      static_cast<int>(row.verdict.quality), static_cast<int>(sample.origin), moment.held,
      without_passwords(row.verdict.reason), static_cast<std::int64_t>(sample.sequence),
      static_cast<std::int64_t>(sample.clip),
      sample.source == progress.source ? std::nullopt : std::optional(without_passwords(sample.source)),
      is_own_time ? std::nullopt : sample.time_s, Blob{row.cells});
  progress.end = time + 1;
  progress.ahead = time - moment.time;
  ++progress.written;
}

void Store::add(const AlarmNews& news, const Progress& progress) {
  if (news.moment.recorded && !progress.last_was_stored) return;
  const Alarm& alarm = news.alarm;
  const Ms time = news.moment.time + (news.moment.recorded ? 0 : progress.ahead);
  auto id = database_->whole("SELECT id FROM alarms WHERE name = ? AND cleared_ms IS NULL", alarm.name);
  if (!id) {
    // An alarm may outlive a run, and is then announced again.
    const Ms since = news.moment.recorded ? time : to_ms(alarm.since_s) + progress.ahead;
    id = database_->whole("SELECT id FROM alarms WHERE name = ? AND time_ms = ?", alarm.name, since);
    if (!id) {
      database_->run("INSERT INTO alarms(name, message, time_ms) VALUES (?, '', ?)", alarm.name, since);
      id = database_->last_id();
    }
  }
  database_->run("UPDATE alarms SET message = ?, cleared_ms = max(time_ms, ?) WHERE id = ?", alarm.message,
                 news.cleared ? std::optional(time) : std::nullopt, id);
  if (!alarm.acknowledged_by.empty())
    database_->run(
        "UPDATE alarms SET acknowledged_ms = max(time_ms, ?), acknowledged_by = ? "
        "WHERE id = ? AND acknowledged_ms IS NULL",
        time, alarm.acknowledged_by, id);
}

void Store::add(const PictureNews& news, const Progress& progress) {
  if (progress.last_was_stored)
    database_->run("INSERT OR REPLACE INTO pictures VALUES (?, ?)", progress.end - 1, Blob{news.jpeg});
}

}  // namespace oreflow::history
