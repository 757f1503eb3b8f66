#pragma once

#include "cli/commands.hpp"

namespace oreflow::cli {

// `oreflow check --plugin FILE`
ExitStatus check_plugin(const Arguments& arguments, Console& console);

}  // namespace oreflow::cli
