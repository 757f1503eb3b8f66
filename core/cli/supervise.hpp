#pragma once

#include "cli/commands.hpp"
#include "runtime/run.hpp"

namespace oreflow::cli {

// Starts the run and sees it to its end, with progress, a closing summary and Ctrl-C.
ExitStatus supervise(core::Run& run, Console& console);

}  // namespace oreflow::cli
