#pragma once

#include <oreflow/param.hpp>
#include <string>

namespace date {
class time_zone;
}

namespace oreflow {

// Between Unix time and the clock on a plant's wall.
class TimeZone {
 public:
  TimeZone() = default;  // the machine's: TZ, else /etc/localtime, else UTC
  // From an IANA name. An empty one is the machine's; an unknown one is blamed on the parameter.
  explicit TimeZone(const Param<std::string>& name);
  // The same, but it throws std::invalid_argument.
  static TimeZone named(const std::string& name);

  // `clock_s` counts from 1970-01-01 00:00 on that clock. Of an hour that comes twice, the first.
  double unix_time_s(double clock_s) const;
  // ISO 8601 to the millisecond, with the offset.
  std::string text(double unix_time_s) const;

 private:
  const date::time_zone* zone() const;

  const date::time_zone* named_ = nullptr;
};

}  // namespace oreflow
