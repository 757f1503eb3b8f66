#include "web/port_watch.hpp"

#include <oreflow/waiting.hpp>

namespace oreflow::web {

PortWatch::PortWatch(core::Line& line, const std::vector<core::Port>& ports, bool errors_count)
    : others_(ports.size()) {
  // A sample's taps are called in the order they were added, so the first port's comes last.
  taps_.reserve(ports.size());
  for (std::size_t i = 1; i < ports.size(); ++i)
    taps_.push_back(line.tap(ports[i], [this, i](const core::Tapped& seen) { others_[i] = seen.value; }));
  taps_.push_back(line.tap(ports[0], [this, errors_count](const core::Tapped& seen) {
    if (seen.value != nullptr || (errors_count && seen.failed)) publish(seen);
  }));
}

void PortWatch::publish(const core::Tapped& first) {
  std::optional<Seen> seen({first.sample, first.verdict, others_, steady_time_s()});
  seen->values[0] = first.value;
  const std::scoped_lock lock(mutex_);
  latest_.swap(seen);
  arrived_.notify_all();
}

std::optional<PortWatch::Seen> PortWatch::latest(double patience_s) {
  std::unique_lock lock(mutex_);
  arrived_.wait_for(lock, std::chrono::duration<double>(patience_s), [this] { return latest_.has_value(); });
  return latest_;
}

}  // namespace oreflow::web
