#pragma once

#include "cli/commands.hpp"
#include "runtime/run.hpp"

namespace oreflow::cli {

enum class Ending : std::uint8_t { complete, interrupted, failed };

// Starts the run and sees it to its end, with progress, a closing summary and Ctrl-C.
Ending supervise(core::Run& run, Console& console);

}  // namespace oreflow::cli
