#pragma once

#include <memory>

#include "grid.hpp"

namespace oreflow::tables {

// Splits a file at the separator that a `sep=` line names, or else that gives the most even rows.
std::unique_ptr<RowSource> open_csv(const std::string& path, const std::string& encoding,
                                    std::vector<std::string>& notes);

}  // namespace oreflow::tables
