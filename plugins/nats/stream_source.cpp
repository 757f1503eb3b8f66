#include "stream_source.hpp"

#include <fmt/core.h>

#include <oreflow/errors.hpp>
#include <oreflow/waiting.hpp>

namespace oreflow::nats {
namespace {

constexpr double kTickS = 0.25;
constexpr double kRetryS = 0.5;
constexpr double kWorthAnAlarmS = 1;
constexpr double kSkipAlarmS = 60;
constexpr double kShortestSilenceS = 10;
constexpr double kIntervalsInSilence = 3;
constexpr double kFurthestAheadS = 3600;
constexpr double kMaxClockLeadS = 5;

}  // namespace

void StreamSource::prepare_for(const StreamSpec& stream, std::size_t read_ahead, Setup& setup) {
  access_ = access.read();
  stream_ = stream;
  below_ = access.subject_level();
  read_ahead_ = read_ahead;
  setup.add_trait(kLive);
}

void StreamSource::start() {
  connection_.emplace(access_);
  bookmark_path_ = host().state_folder() + "/bookmark";
  read_ = done_ = saved_ = read_bookmark(bookmark_path_);
  heard_s_ = steady_time_s();
  host().every(kTickS, [this] { attend(); });
}

void StreamSource::finish(bool /*succeeded*/) {
  delivery_.reset();
  follower_.reset();
  connection_.reset();
  if (skipped_ > 0)
    host().log(LogLevel::warning, fmt::format("{} malformed messages were skipped", skipped_));
  if (done_ != saved_) write_bookmark(bookmark_path_, done_);
}

void StreamSource::attend() {
  std::unique_lock lock(mutex_);
  const double now_s = steady_time_s();
  if (skipped_ > 0 && now_s - skipped_s_ > kSkipAlarmS) host().clear_alarm("messages");
  if (now_s - heard_s_ > std::max(kShortestSilenceS, kIntervalsInSilence * interval_s_))
    host().raise_alarm("silent", "nothing comes on " + stream_.subject(below_));
  else
    host().clear_alarm("silent");
  if (done_ == saved_) return;
  saved_ = done_;
  lock.unlock();
  try {
    write_bookmark(bookmark_path_, saved_);
    host().clear_alarm("bookmark");
  } catch (...) {
    host().raise_alarm("bookmark", "a restart would repeat samples: " + current_error());
  }
}

void StreamSource::note_arrival(const Received& received, Context& context) {
  context.verdict.inherit(received.verdict);
  const std::scoped_lock lock(mutex_);
  done_ = received.place;
  const double now_s = steady_time_s();
  interval_s_ = now_s - std::exchange(heard_s_, now_s);
  if (--waiting_ == read_ahead_ / 2) arrived_.notify_one();
}

std::optional<Capture<Received>> StreamSource::read(const std::stop_token& stop) {
  if (std::unique_lock lock(mutex_); waiting_ >= read_ahead_)
    arrived_.wait(lock, stop, [this] { return waiting_ <= read_ahead_ / 2; });
  while (!stop.stop_requested()) {
    if (!delivery_) {
      receive(stop);
    } else if (auto capture = next_in_message()) {
      const std::scoped_lock lock(mutex_);
      ++waiting_;
      return capture;
    }
  }
  return std::nullopt;
}

void StreamSource::receive(const std::stop_token& stop) try {
  if (!follower_) {
    // A stream that was made anew numbers its messages anew.
    const std::string identity = connection_->ensure(stream_) + ", " + stream_.subject(below_);
    if (read_.stream != identity) read_ = {.stream = identity, .run = read_.run, .frame = read_.frame};
    follower_.emplace(*connection_, stream_, below_, read_.sequence);
  }
  delivery_ = follower_->next(kTickS);
  if (std::exchange(failing_since_s_, std::nullopt)) host().clear_alarm("servers");
  if (!delivery_) return;
  rest_ = body_of(delivery_->message);
  sender_ = header_of(delivery_->message, kRunHeader);
  passed_ = 0;
} catch (...) {
  follower_.reset();
  connection_->forget_streams();
  if (!failing_since_s_) failing_since_s_ = steady_time_s();
  if (steady_time_s() - *failing_since_s_ > kWorthAnAlarmS) host().raise_alarm("servers", current_error());
  pause_for(kRetryS, stop);
}

std::optional<Capture<Received>> StreamSource::next_in_message() {
  Capture<Received> capture;
  std::optional<Sample> sent;
  std::string fault;
  try {
    const messages::RecordMessage message = take(rest_, capture.data);
    const Sample& sample = message.sample;
    // History only grows at its end, so one such sample would misdate all that follow.
    if (sample.wall_clock && !(sample.time_s >= 0 && sample.time_s < wall_time_s() + kFurthestAheadS))
      throw std::runtime_error("its time is before 1970, or over an hour ahead of this machine's clock");
    capture.data.verdict.inherit(message.verdict);
    sent = sample;
  } catch (...) {
    fault = current_error();
  }
  const std::uint64_t sequence = delivery_->sequence;
  if (rest_.empty()) delivery_.reset();
  if (++passed_ <= read_.taken && sequence == read_.sequence) return std::nullopt;
  read_.sequence = sequence;
  read_.taken = passed_;
  if (!sent) {
    const std::scoped_lock lock(mutex_);
    skipped_s_ = steady_time_s();
    host().raise_alarm("messages", fmt::format("{} skipped; the latest: {:.200}", ++skipped_, fault));
    return std::nullopt;
  }
  // A sender repeats what it has had no answer for.
  if (!sender_.empty() && sender_ == read_.run && sent->sequence <= read_.frame) return std::nullopt;
  capture.stamp = stamp_of(*sent, std::exchange(read_.run, sender_) != sender_);
  read_.frame = sent->sequence;
  if (sent->wall_clock && *sent->time_s > wall_time_s() + kMaxClockLeadS)
    capture.data.verdict.lower(Quality::uncertain, "the sender's clock is ahead");
  capture.data.place = read_;
  return capture;
}

Stamp StreamSource::stamp_of(const Sample& sent, bool new_run) {
  Stamp stamp = static_cast<const Stamp&>(sent);
  stamp.starts_clip = std::exchange(clip_, sent.clip) != sent.clip || new_run;
  // A full buffer or stream leaves a gap. A recording's own gaps have started clips already.
  if (stamp.origin != Origin::replayed && gaps_.breaks_at(stamp, std::nullopt)) stamp.starts_clip = true;
  if (stamp.origin == Origin::live && (!stamp.wall_clock || wall_time_s() - *stamp.time_s > *late_after_s))
    stamp.origin = Origin::late;
  return stamp;
}

}  // namespace oreflow::nats
