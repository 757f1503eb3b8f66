// Periods as people type them, on the command line or in an address.
#pragma once

#include "history/history.hpp"
#include "history/local_time.hpp"

namespace oreflow::history {

// Each is empty where it is not given.
struct TypedPeriod {
  std::string from;
  std::string to;
  std::string last;
};

// An end is a date with or without a time, `now`, `today` or `yesterday` with or without one, Unix seconds,
// or a time of day alone: the latest such for the start, and the next after that for the end. Without a usual
// length, an end that is not given stays open. Throws std::invalid_argument.
Period read_period(const TypedPeriod& typed, std::optional<double> usual_s, const LocalTime& local,
                   double now_s);

}  // namespace oreflow::history
