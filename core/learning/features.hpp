#pragma once

#include <oreflow/trainable.hpp>
#include <set>

#include "learning/measured.hpp"

namespace oreflow::core {

// Sets a dataset's features, rows and values from records. Constant and all-empty columns are left out,
// with a message for each in `dropped`. Throws where none is left.
void fill_features(const Columns& columns, const std::vector<const Record*>& records,
                   const std::set<std::string>& withheld, Dataset& data, std::vector<std::string>& dropped);

// Columns that count the rows. Where rows are grouped by class, they would give the class away.
std::vector<std::string> row_counters(const Track& track);

}  // namespace oreflow::core
