#pragma once

#include <nlohmann/json_fwd.hpp>

#include "runtime/line_report.hpp"

namespace oreflow::core {

// One line from one start to its end, in this process or another.
class LineLife {
 public:
  virtual ~LineLife() = default;

  // Both throw where the line cannot start. It is then cancelled, not run.
  virtual void start_source() {}
  virtual void start_rest() = 0;
  virtual void cancel() = 0;
  // Returns when the line has ended, which after `give_up` may be never.
  virtual void run() = 0;

  // The rest may be called from any thread.
  virtual void stop() = 0;
  virtual void give_up() = 0;
  virtual LineReport report() const = 0;
  // The node that has been in one call for longer than that.
  virtual std::optional<std::string> node_busy_for(double /*seconds*/) const { return std::nullopt; }
  // Whether samples are passing.
  virtual bool is_under_way() const = 0;
  virtual nlohmann::json ask(const nlohmann::json& request) = 0;
};

}  // namespace oreflow::core
