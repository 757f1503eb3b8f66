#pragma once

#include "column_scan.hpp"
#include "layout.hpp"

namespace oreflow::tables {

// Reads a whole table, and leaves out what is not data. Gives `table` its lines and its named columns, still
// without values, and returns a scan of each. Columns of numbers have their texts only with `keep_texts`.
std::vector<ColumnScan> scan_table(RowSource& source, bool keep_texts, Table& table);

}  // namespace oreflow::tables
