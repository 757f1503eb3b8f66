#pragma once

#include "history/database.hpp"
#include "history/history.hpp"

namespace oreflow::history {

// Inside a transaction: ends the run before, and gives the new one's id. Samples that name no source have
// this one.
std::int64_t begin_run(Database& database, const Run& run, Ms from, const std::string& source);

}  // namespace oreflow::history
