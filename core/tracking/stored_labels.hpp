// The assays and marked stretches in a line's history, and which of its records go with them.
#pragma once

#include <oreflow/table_reader.hpp>

#include "history/history.hpp"

namespace oreflow::core {
class Registry;
}

namespace oreflow::tracking {

// Throws where its plugin is not installed.
std::unique_ptr<TableReader> table_reader(core::Registry& registry);

// Oldest first, and named as a sheet's columns would be. A grab sample gets the `interval_s` before it, by
// default ten minutes, but nothing before the assay that it follows.
std::vector<history::Assay> stored_assays(history::History& history, TableReader& reader,
                                          std::optional<double> interval_s, history::Period period = {});

// A model with a window gives, at each moment, the mean of the `window_s` before it. These are the moments
// whose means describe the period.
history::Period window_ends(history::Period period, std::optional<double> window_s);

}  // namespace oreflow::tracking
