#pragma once

#include "layout.hpp"

namespace oreflow::tables {

// After read_values: turns columns of dates into times, and merges times of day into the dates beside them.
void read_times(const std::vector<Cells>& places, const TableReader::Options& options, Table& table);

}  // namespace oreflow::tables
