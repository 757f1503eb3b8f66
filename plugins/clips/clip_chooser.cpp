#include "clip_chooser.hpp"

#include <algorithm>
#include <cctype>
#include <cmath>
#include <utility>

#include "imageio/file_time.hpp"

namespace oreflow::clips {
namespace {

constexpr double kRoundingS = 1e-4;
constexpr double kLongestAlarmClipS = 120;  // later alarms get one of their own
constexpr std::size_t kLongestName = 60;
constexpr std::size_t kLongestNote = 4000;

std::string as_file_name(const std::string& text) {
  std::string name = text.substr(0, kLongestName);
  std::ranges::replace_if(
      name, [](unsigned char letter) { return std::isalnum(letter) == 0 && letter != '_'; }, '-');
  return name;
}

}  // namespace

void ClipChooser::add(const Frame& frame, double time_s, bool sound) {
  if (time_s_ > time_s) {
    period_.reset();
    recent_.clear();
    recent_slot_.reset();
    alarm_.reset();
  }
  time_s_ = time_s;
  if (options_.frames > 0) add_to_periodic(frame, time_s, sound);
  if (options_.alarm_fps > 0) add_to_recent(frame, time_s);
}

void ClipChooser::add_to_periodic(const Frame& frame, double time_s, bool sound) {
  const double period = std::floor((time_s + kRoundingS) / options_.every_s);
  if (frames_wanted_ == 0 && sound && std::exchange(period_, period) != period) {
    periodic_ = {Kind::periodic, ++clips_, imageio::file_time(time_s)};
    frames_wanted_ = options_.frames;
  }
  if (frames_wanted_ == 0) return;
  --frames_wanted_;
  keep_(periodic_, {frame.bgr(), time_s});
}

// Pictures are held as they are, which costs no time. Large ones are held further apart.
void ClipChooser::add_to_recent(const Frame& frame, double time_s) {
  const std::size_t most_held = std::max<std::size_t>(options_.most_bytes / (frame.size().area() * 3UL), 1);
  const double interval_s =
      std::max(1 / options_.alarm_fps, options_.before_s / static_cast<double>(most_held));
  if (time_s > alarm_ends_s_ + kRoundingS) alarm_.reset();
  const double slot = std::floor((time_s + kRoundingS) / interval_s);
  if (std::exchange(recent_slot_, slot) == slot) return;
  recent_.push_back({frame.bgr(), time_s});
  if (alarm_) keep_(*alarm_, recent_.back());
  while (recent_.size() > most_held || recent_.front().time_s < time_s - options_.before_s - kRoundingS)
    recent_.pop_front();
}

void ClipChooser::add(const Alarm& alarm) {
  if (!time_s_ || options_.alarm_fps == 0) return;
  const bool joins = alarm_ && *time_s_ < alarm_began_s_ + kLongestAlarmClipS;
  if (!joins) {
    alarm_ = {Kind::alarms, ++clips_, imageio::file_time(*time_s_) + "-" + as_file_name(alarm.name)};
    alarm_began_s_ = *time_s_;
  }
  alarm_ends_s_ = *time_s_ + options_.after_s;
  if (alarm_->note.size() < kLongestNote)
    alarm_->note += imageio::file_time(*time_s_) + " " + alarm.name + ": " + alarm.message + "\n";
  if (joins) return;
  for (const Picture& picture : recent_) keep_(*alarm_, picture);
}

}  // namespace oreflow::clips
