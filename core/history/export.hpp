#pragma once

#include <stop_token>

#include "history/history.hpp"

namespace oreflow::core {
class Registry;
}

namespace oreflow::history {

struct ExportRequest {
  std::string path = "-";       // .csv, .xlsx or .jsonl; - is standard output
  std::string format = "auto";  // or csv or jsonl, where the path does not say
  Period period;
  Names columns;                     // by default all that a sink shows
  std::optional<double> interval_s;  // one row of means for each; by default every sample
  std::string time_zone;             // by default the machine's
  std::stop_token stop;              // makes it throw
  bool round_intervals = false;      // they start at whole hours and days of the zone, not with the period
};

// Those of these names, or by default all that a sink shows. Throws std::invalid_argument for an unknown one.
Columns choose_columns(History& history, const Names& names);

// Gives the number of rows. A file is replaced only by a complete one. Throws std::invalid_argument for a
// wrong request.
std::uint64_t export_table(History& history, const ExportRequest& request, core::Registry& registry);

}  // namespace oreflow::history
