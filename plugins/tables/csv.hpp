#pragma once

#include "grid.hpp"

namespace oreflow::tables {

// Splits UTF-8 text at the separator that a `sep=` line names, or else that gives the most even rows.
Grid split_csv(std::string text);

}  // namespace oreflow::tables
