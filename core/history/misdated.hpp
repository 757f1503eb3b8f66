// Mends a history whose clock jumped ahead and has now come back.
#pragma once

#include "history/timeline.hpp"

namespace oreflow::history {

// Inside a transaction, for a sample that is earlier than the history's `end`. Where it falls in a gap, and
// all that comes after the gap fits into it, that was misdated: it is moved back to end just before the
// sample. Nothing before `fixed_before` is moved. Gives by how much, or 0.
Ms move_back_misdated(Database& database, const Moment& moment, Ms end, Ms fixed_before);

}  // namespace oreflow::history
