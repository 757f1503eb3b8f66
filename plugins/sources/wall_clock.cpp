#include "wall_clock.hpp"

#include <cmath>
#include <oreflow/waiting.hpp>

namespace oreflow::sources {
namespace {

constexpr double kLongestReadingS = 0.002;
constexpr double kSmallestStepS = 0.1;

}  // namespace

double wall_offset_s() {
  // A thread that is held up between the two clocks would see a step.
  while (true) {
    const double before_s = steady_time_s();
    const double offset_s = wall_time_s() - before_s;
    if (steady_time_s() - before_s < kLongestReadingS) return offset_s;
  }
}

void WallClock::stamp(Stamp& stamp, double steady_s, double offset_s) {
  if (!offset_s_ || std::abs(offset_s - *offset_s_) > kSmallestStepS) {
    offset_s_ = offset_s;
    stamp.starts_clip = true;
  }
  stamp.time_s = steady_s + *offset_s_;
  stamp.wall_clock = true;
}

}  // namespace oreflow::sources
