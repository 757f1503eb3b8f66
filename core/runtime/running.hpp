#pragma once

#include "runtime/line_report.hpp"

namespace oreflow::core {

// Lines that run side by side, as the one who started them sees them.
class Running {
 public:
  virtual ~Running() = default;

  // Throws where a node cannot start; no line has then run.
  virtual void start() = 0;
  // Whether every line has ended.
  virtual bool wait_for(Clock::duration patience) = 0;
  // Lines read no more, finish what they have and flush.
  virtual void stop() = 0;
  // Fails the lines that have not ended, and saves what can be saved of their output.
  virtual void give_up() = 0;
  virtual std::vector<LineReport> reports() const = 0;
};

// Takes pointers to lines. No line's sinks start before every source has, so a wrong input costs no output.
template <class Lines>
void start_all_or_none(const Lines& lines) {
  try {
    for (const auto& line : lines) line->start_source();
    for (const auto& line : lines) line->start_rest();
  } catch (...) {
    for (const auto& line : lines) line->cancel();
    throw;
  }
}

}  // namespace oreflow::core
