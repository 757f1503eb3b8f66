#include "history/timeline.hpp"

#include <algorithm>

namespace oreflow::history {
namespace {

// A gap is a pause if it is longer than this, and than three times the gap before.
constexpr Ms kShortestPause = 5'000;

}  // namespace

std::optional<Ms> own_time(const Stamp& stamp, bool live, Ms now) {
  if (!stamp.time_s || !stamp.wall_clock || std::isnan(*stamp.time_s)) return std::nullopt;
  const Ms time = to_ms(*stamp.time_s);
  // A recording that stands in for a camera may come round again, and another machine's clock may be wrong.
  if (live && (stamp.origin == Origin::replayed || time > now + kClockSlack || time < kUnsetBefore))
    return std::nullopt;
  return time;
}

Moment SampleClock::next(const Stamp& stamp, Ms now) {
  const std::optional<Ms> own = own_time(stamp, live_, now);
  Moment moment = own ? Moment{.time = *own, .recorded = !live_} : between(now);
  moment.current = !moment.recorded && moment.time >= std::max(now - kClockSlack, kUnsetBefore);
  if (last_) {
    const Ms gap = moment.time - last_->time;
    moment.held = gap >= 0 && gap <= std::max(kShortestPause, 3 * last_gap_) ? gap : last_->held;
    if (gap > 0) last_gap_ = gap;
  }
  last_ = moment;
  return moment;
}

Ms place(const Moment& moment, Ms end) {
  if (moment.time >= end) return moment.time;
  const bool unset = !moment.recorded && moment.time < kUnsetBefore;
  return end - 1 + std::max<Ms>(1, unset ? moment.held : moment.held / 10);
}

}  // namespace oreflow::history
