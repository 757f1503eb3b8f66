#pragma once

#include <oreflow/table_reader.hpp>

#include "column_scan.hpp"

namespace oreflow::tables {

// Settles which columns hold numbers, vectors or text, and fills the first two. Dates still count as text.
void read_values(std::vector<ColumnScan>& scans, const std::string& decimal, char separator, Table& table);

std::vector<std::string> read_texts(const Texts& cells);

}  // namespace oreflow::tables
