#include "timezone/time_zone.hpp"

#include <date/tz.h>
#include <fmt/compile.h>

#include <algorithm>
#include <oreflow/errors.hpp>

namespace oreflow {
namespace {

const date::time_zone* machine_zone() {
  try {
    const char* name = std::getenv("TZ");
    return name == nullptr ? date::current_zone() : date::locate_zone(name + (*name == ':' ? 1 : 0));
  } catch (const std::runtime_error&) {
    return nullptr;
  }
}

std::chrono::seconds whole(double time_s) { return std::chrono::seconds(std::llround(std::floor(time_s))); }

}  // namespace

TimeZone TimeZone::named(const std::string& name) {
  TimeZone found;
  if (name.empty()) return found;
  const auto& zones = date::get_tzdb().zones;
  if (const auto zone = std::ranges::find(zones, name, &date::time_zone::name); zone != zones.end()) {
    found.named_ = &*zone;
    return found;
  }
  std::vector<std::string> known(zones.size());
  std::ranges::transform(zones, known.begin(), &date::time_zone::name);
  throw std::invalid_argument("unknown time zone '" + name + "'" + suggestion(name, known));
}

TimeZone::TimeZone(const Param<std::string>& name) {
  try {
    *this = named(*name);
  } catch (const std::invalid_argument& error) {
    name.reject(error.what());
  }
}

const date::time_zone* TimeZone::zone() const {
  if (named_ != nullptr) return named_;
  static const date::time_zone* const kMachine = machine_zone();  // late, as it reads the database
  return kMachine;
}

double TimeZone::unix_time_s(double clock_s) const {
  if (zone() == nullptr) return clock_s;
  return clock_s - zone()->get_info(date::local_seconds(whole(clock_s))).first.offset.count();
}

std::string TimeZone::text(double unix_time_s) const {
  const long offset_s =
      zone() == nullptr ? 0 : zone()->get_info(date::sys_seconds(whole(unix_time_s))).offset.count();
  const date::sys_time<std::chrono::milliseconds> clock(
      std::chrono::milliseconds(std::llround(unix_time_s * 1000) + offset_s * 1000));
  const auto midnight = date::floor<date::days>(clock);
  const date::year_month_day day(midnight);
  const date::hh_mm_ss time(clock - midnight);
  return fmt::format(FMT_COMPILE("{:04}-{:02}-{:02}T{:02}:{:02}:{:02}.{:03}{}{:02}:{:02}"), int{day.year()},
                     unsigned{day.month()}, unsigned{day.day()}, time.hours().count(), time.minutes().count(),
                     time.seconds().count(), time.subseconds().count(), offset_s < 0 ? '-' : '+',
                     std::abs(offset_s) / 3600, std::abs(offset_s) / 60 % 60);
}

}  // namespace oreflow
