#pragma once

#include <string>
#include <vector>

#include "cells.hpp"

namespace oreflow::tables {

// Turns wall-clock seconds into Unix time, in the rows marked local. The order of the rows settles an hour
// that comes twice. A time that the clocks skipped is an error, but every day has a start.
void to_unix_time(const Cells& cells, const std::vector<bool>& is_local, bool bare_dates,
                  const std::string& zone_name, std::vector<double>& times_s,
                  std::vector<std::string>& notes);

}  // namespace oreflow::tables
