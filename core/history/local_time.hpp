#pragma once

#include <memory>
#include <oreflow/wall_clock.hpp>

namespace oreflow::core {
class Registry;
}

namespace oreflow::history {

// Times as people write and read them. Wrong text throws std::invalid_argument.
class LocalTime {
 public:
  // An empty zone is the machine's.
  LocalTime(const std::string& zone, core::Registry& registry);

  // "2026-03-04", "2026-03-04 06:00" or more of ISO 8601. An offset outranks the zone.
  double read(const std::string& text) const;
  // "2026-03-04 06:00:00"
  std::string text(double unix_time_s) const;
  // "+01:00"
  std::string offset(double unix_time_s) const;
  double offset_s(double unix_time_s) const;

 private:
  std::unique_ptr<WallClock> clock_;
};

}  // namespace oreflow::history
