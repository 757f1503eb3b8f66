#pragma once

#include <optional>
#include <string>

#include "timezone/time_zone.hpp"

namespace oreflow::sources {

// The Unix time of a stamp in a file's name: year, month, day, hour, minute and second, with or
// without separators, then perhaps a fraction, and "Z" or an offset in place of `zone`.
std::optional<double> time_in_name(const std::string& name, const TimeZone& zone);

}  // namespace oreflow::sources
