#pragma once

#include <oreflow/errors.hpp>
#include <oreflow/waiting.hpp>
#include <oreflow/work_queue.hpp>

#include "log.hpp"

namespace oreflow::batch {

// A new connection. Throws where there is none to be had.
using Connect = std::function<std::unique_ptr<WorkQueue>()>;

struct Stopped : std::runtime_error {
  Stopped() : std::runtime_error("interrupted") {}
};

// Repeats a call to the servers until it succeeds, and says so if that takes long. Throws Stopped.
template <class Call>
auto persist(const std::stop_token& stop, const core::Log& log, const Call& call) {
  constexpr double kWarningEveryS = 15;
  double warned_s = steady_time_s();
  for (Backoff backoff(0.1, 1); !stop.stop_requested(); pause_for(backoff.next_s(), stop)) {
    try {
      return call();
    } catch (...) {
      if (steady_time_s() - warned_s < kWarningEveryS) continue;
      warned_s = steady_time_s();
      log(LogLevel::warning, "waiting for the servers: " + current_error());
    }
  }
  throw Stopped();
}

}  // namespace oreflow::batch
