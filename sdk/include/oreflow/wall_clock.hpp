#pragma once

#include <oreflow/service.hpp>
#include <string>

namespace oreflow {

// The service "wall_clock": between Unix time and the clock on a plant's wall.
class WallClock : public Service {
 public:
  static constexpr const char* kInterface = "oreflow.wall_clock/1";

  // From an IANA name; the machine's until then, or if it is empty. Throws std::invalid_argument.
  virtual void set_zone(const std::string& name) = 0;
  // `clock_s` counts from 1970-01-01 00:00 on that clock. Of an hour that comes twice, the first.
  virtual double unix_time_s(double clock_s) const = 0;
  // ISO 8601 to the millisecond, with the offset.
  virtual std::string text(double unix_time_s) const = 0;
};

}  // namespace oreflow
