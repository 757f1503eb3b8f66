#pragma once

#include <algorithm>
#include <optional>

#include "ffmpeg/ffmpeg.hpp"

namespace oreflow::video {

// Times from 0 that always rise, also over missing stamps and a recorder's restart.
class Timeline {
 public:
  Timeline(AVRational tick_s, std::int64_t interval) : tick_s_(tick_s), interval_(interval) {}

  double next(std::int64_t stamp) {
    const bool known = stamp != AV_NOPTS_VALUE;
    double ticks = last_ ? *last_ + interval_ : 0;
    if (known && (!origin_ || seconds(ticks - (stamp - *origin_)) > kRestartS)) origin_ = stamp - ticks;
    if (known && last_ && stamp - *origin_ > *last_) {
      ticks = stamp - *origin_;
      interval_ = std::min(ticks - *last_, 2 * interval_);
    }
    last_ = ticks;
    return seconds(ticks);
  }

 private:
  static constexpr double kRestartS = 1;

  double seconds(double ticks) const { return ticks * tick_s_.num / tick_s_.den; }

  AVRational tick_s_;
  double interval_;
  std::optional<double> origin_;
  std::optional<double> last_;
};

}  // namespace oreflow::video
