#pragma once

#include <string>

namespace oreflow::core {

// Of "90", "90s", "1.5 hours", "1h 30min", "01:30" (hours and minutes), "day" and the like. Throws
// std::invalid_argument.
double read_duration_s(const std::string& text);

}  // namespace oreflow::core
