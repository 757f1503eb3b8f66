#include "history/local_time.hpp"

#include <oreflow/table_reader.hpp>

#include "registry/services.hpp"

namespace oreflow::history {

LocalTime::LocalTime(const std::string& zone, core::Registry& registry)
    : zone_(zone), registry_(registry), clock_(core::make_service<WallClock>(registry, "wall_clock")) {
  clock_->set_zone(zone);
}

double LocalTime::read(const std::string& text) const {
  return core::make_service<TableReader>(registry_, "table")->time_s(text, {.time_zone = zone_});
}

std::string LocalTime::text(double unix_time_s) const {
  return clock_->text(unix_time_s).substr(0, 19).replace(10, 1, " ");
}

std::string LocalTime::offset(double unix_time_s) const {
  const std::string whole = clock_->text(unix_time_s);
  return whole.substr(whole.size() - 6);
}

double LocalTime::offset_s(double unix_time_s) const {
  const std::string written = offset(unix_time_s);
  return (written[0] == '-' ? -60 : 60) *
         (60 * std::stoi(written.substr(1, 2)) + std::stoi(written.substr(4)));
}

}  // namespace oreflow::history
