#pragma once

#include <oreflow/waiting.hpp>

#include "history/history.hpp"
#include "web/message.hpp"

namespace oreflow::web {

// From the query's `to_s`, by default now, and its `from_s` or `last_s`.
inline history::Period period_of(const Request& request, double default_length_s) {
  const double to_s = request.number("to_s").value_or(wall_time_s());
  const double from_s =
      request.number("from_s").value_or(to_s - request.number("last_s").value_or(default_length_s));
  if (from_s >= to_s || from_s < history::Period().from_s || to_s > history::Period().to_s)
    throw Refusal(400, "a period must end after it starts, and be given in seconds from 1970");
  return {from_s, to_s};
}

}  // namespace oreflow::web
