#pragma once

#include <condition_variable>

#include "runtime/line.hpp"

namespace oreflow::web {

// The latest sample for which the first of some ports gave something, with what the others gave for it.
// It costs the line a few pointers for each sample, and holds on to one sample's payloads.
class PortWatch {
 public:
  struct Seen {
    Sample sample;
    Verdict verdict;            // of the first port
    std::vector<Value> values;  // by port; null for a skip or an error
    double steady_s = 0;
  };

  // With `errors_count`, a sample for which the first port failed is kept too.
  PortWatch(core::Line& line, const std::vector<core::Port>& ports, bool errors_count);

  // Waits that long for the first.
  std::optional<Seen> latest(double patience_s);

 private:
  void publish(const core::Tapped& first);

  std::vector<Value> others_;  // only the line's workers touch it, one at a time
  std::mutex mutex_;
  std::condition_variable arrived_;
  std::optional<Seen> latest_;
  std::vector<core::Line::Tap> taps_;
};

}  // namespace oreflow::web
