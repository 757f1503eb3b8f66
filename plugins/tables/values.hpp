#pragma once

#include "layout.hpp"

namespace oreflow::tables {

// Settles which columns hold numbers, vectors or text, and fills them. Dates still count as text.
void read_values(const std::vector<Cells>& places, const TableReader::Options& options, Table& table);

}  // namespace oreflow::tables
