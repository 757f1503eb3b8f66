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

  // A date, with or without a time, as a sheet might spell it. An offset outranks the zone.
  double read(const std::string& text) const;
  // "2026-03-04 06:00:00"
  std::string text(double unix_time_s) const;
  // "+01:00"
  std::string offset(double unix_time_s) const;
  double offset_s(double unix_time_s) const;

 private:
  std::string zone_;
  core::Registry& registry_;
  std::unique_ptr<WallClock> clock_;
};

}  // namespace oreflow::history
