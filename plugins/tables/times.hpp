#pragma once

#include <oreflow/table_reader.hpp>

#include "column_scan.hpp"

namespace oreflow::tables {

// Whether the numbers under such a name may be dates or times, so that their texts are needed.
bool may_name_times(std::string_view name);

// As TableReader::time_s.
double read_time_s(std::string_view text, const TableReader::Options& options);

// After read_values: turns columns of dates into times, and joins times of day to the dates beside them.
// Gives, by column, whether it has gone into another.
std::vector<bool> read_times(const std::vector<ColumnScan>& scans, const TableReader::Options& options,
                             Table& table);

}  // namespace oreflow::tables
