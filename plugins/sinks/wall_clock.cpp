#include <oreflow/wall_clock.hpp>

#include "timezone/time_zone.hpp"

namespace oreflow::sinks {
namespace {

class ZoneClock : public WallClock {
 public:
  void set_zone(const std::string& name) override { zone_ = TimeZone::named(name); }
  double unix_time_s(double clock_s) const override { return zone_.unix_time_s(clock_s); }
  std::string text(double unix_time_s) const override { return zone_.text(unix_time_s); }

 private:
  TimeZone zone_;
};

OREFLOW_SERVICE(ZoneClock, "wall_clock", "Reads and writes times in a time zone");

}  // namespace
}  // namespace oreflow::sinks
