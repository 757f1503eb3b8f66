#pragma once

#include <oreflow/trainable.hpp>
#include <set>

#include "learning/measured.hpp"

namespace oreflow::core {

// The features of these records. Constant and all-empty columns are left out, with a message for each in
// `dropped`. Throws where none is left.
std::vector<std::string> varying_features(const Columns& columns, const std::vector<const Record*>& records,
                                          const std::set<std::string>& withheld,
                                          std::vector<std::string>& dropped);
// Sets the rows and values of a dataset that has its features.
void fill_values(const Columns& columns, const std::vector<const Record*>& records, Dataset& data);

// Columns that count the rows. Where rows are grouped by class, they would give the class away.
std::vector<std::string> row_counters(const Track& track);

}  // namespace oreflow::core
