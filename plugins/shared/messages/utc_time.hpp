#pragma once

#include <optional>
#include <string>

namespace oreflow::messages {

inline constexpr double kFurthestTimeS = 1e10;  // the year 2286

// "2026-03-04T05:06:07.089Z"
std::string utc_text(double unix_time_s);
// From ISO 8601 with Z or an offset. A time without either could be from any zone, and gives nothing.
std::optional<double> unix_time_of(const std::string& text);

}  // namespace oreflow::messages
