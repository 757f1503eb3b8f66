#pragma once

#include <functional>

namespace oreflow {

// A node of a type "lease.*", which tells the actuators of its line until when they may write.
class Lease {
 public:
  virtual ~Lease() = default;

  // For the host, which disarms them. The listener is called when the lease has run out, and again before any
  // sample carries a new one. Null ends it, and returns once no call is under way.
  virtual void on_change(std::function<void()> listener) = 0;
};

}  // namespace oreflow
