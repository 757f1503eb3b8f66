#include "history/timeline.hpp"

#include <algorithm>

namespace oreflow::history {
namespace {

// A gap is a pause if it is longer than this, and than three times the gap before.
constexpr Ms kShortestPause = 5'000;

}  // namespace

Moment SampleClock::next(const Stamp& stamp, Ms now) {
  // A recording that stands in for a camera may come round again.
  const bool dated = stamp.time_s && stamp.wall_clock && !(live_ && stamp.origin == Origin::replayed);
  Moment moment = dated ? Moment{.time = to_ms(*stamp.time_s), .recorded = !live_} : between(now);
  if (last_) {
    const Ms gap = moment.time - last_->time;
    moment.held = gap >= 0 && gap <= std::max(kShortestPause, 3 * last_gap_) ? gap : last_->held;
    if (gap > 0) last_gap_ = gap;
  }
  last_ = moment;
  return moment;
}

Ms place(const Moment& moment, Ms end) {
  return moment.time >= end ? moment.time : end - 1 + std::max<Ms>(1, moment.held / 10);
}

}  // namespace oreflow::history
