#pragma once

#include <oreflow/node.hpp>
#include <stop_token>

namespace oreflow {

// Known once a source has started.
struct SourceInfo {
  std::optional<std::uint64_t> total;  // samples to come, for the progress bar; may be an estimate
  // Captures that may wait for a permit. Past it a recording waits, and a live source (one that
  // adds the trait kLive) loses its oldest.
  std::size_t read_ahead = 2;
};

// What a source's thread hands to the workers: the least that lets them make the payload.
template <class T>
struct Capture {
  Stamp stamp;
  T data;
};

class SourceBase : public Node {
 public:
  virtual SourceInfo info() const { return {}; }
  // For the host: null at the end.
  virtual Value read_capture(const std::stop_token& stop, Stamp& stamp) = 0;
};

// Drives a line in two steps. `read` runs on the source's own thread and may block. Then
// operator(), which takes `const Capture<T>&`, does the heavy part on a worker, as any node would.
template <class T>
class Source : public SourceBase {
 public:
  // Empty at the end. It must return soon after a stop request. An exception fails the line.
  virtual std::optional<Capture<T>> read(const std::stop_token& stop) = 0;

 private:
  Value read_capture(const std::stop_token& stop, Stamp& stamp) final {
    auto capture = read(stop);
    if (!capture) return nullptr;
    stamp = capture->stamp;
    return std::make_shared<const Capture<T>>(std::move(*capture));
  }
};

}  // namespace oreflow
