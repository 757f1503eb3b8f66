#pragma once

#include "cli/commands.hpp"
#include "runtime/run.hpp"

namespace oreflow::cli {

enum class Ending : std::uint8_t { complete, interrupted, failed };

// Starts the run and sees it to its end, with progress, a closing summary and Ctrl-C.
Ending supervise(core::Running& run, Console& console);
// The same for a run that has started.
Ending see_to_the_end(core::Running& run, Console& console, bool with_progress);

// A stuck thread can be neither joined nor have its nodes destroyed under it.
[[noreturn]] void leave_at_once(ExitStatus status);

}  // namespace oreflow::cli
