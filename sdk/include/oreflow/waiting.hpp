// For the threads of sources, drivers and network sinks.
#pragma once

#include <stop_token>

namespace oreflow {

// Seconds from the Unix epoch, and from some moment on a clock that never steps.
double wall_time_s();
double steady_time_s();

// False if a stop request cut it short.
bool pause_for(double seconds, const std::stop_token& stop);

// The pauses between attempts: each twice the one before, up to a limit.
class Backoff {
 public:
  explicit Backoff(double first_s = 0.5, double longest_s = 30) : first_s_(first_s), longest_s_(longest_s) {}
  double next_s();
  void reset() { last_s_ = 0; }

 private:
  double first_s_;
  double longest_s_;
  double last_s_ = 0;
};

}  // namespace oreflow
