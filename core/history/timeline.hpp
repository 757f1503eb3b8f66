// When a sample was taken, how long it stands for, and where it goes in a history that only grows at its end.
#pragma once

#include <oreflow/sample.hpp>

#include "history/database.hpp"

namespace oreflow::history {

// A live clock that shows a time before 2025 has not been set.
inline constexpr Ms kUnsetBefore = 1'735'689'600'000;
// Two clocks that are both right may differ by this much, with a sample's delay.
inline constexpr Ms kClockSlack = kMinute;

// The sample's own time on the wall clock, unless it has none that can be believed `now`.
std::optional<Ms> own_time(const Stamp& stamp, bool live, Ms now);

struct Moment {
  Ms time = 0;
  Ms held = 0;            // since the sample before, less any pause or step of the clock
  bool recorded = false;  // the time is a recording's own
  bool current = false;   // this machine's clock showed about that time
};

// Follows one run's samples as they arrive.
class SampleClock {
 public:
  explicit SampleClock(bool live) : live_(live) {}

  // A sample without a clock time is timed by its arrival.
  Moment next(const Stamp& stamp, Ms now);
  // For what happens between samples.
  Moment between(Ms now) const { return last_ && last_->recorded ? *last_ : Moment{now}; }

 private:
  bool live_;
  std::optional<Moment> last_;
  Ms last_gap_ = 0;
};

// A place at or after `end`. Where the clock has gone back, places advance at a tenth of the samples' pace
// until it has caught up. A clock that is not set never would, so there they keep their pace.
Ms place(const Moment& moment, Ms end);

}  // namespace oreflow::history
