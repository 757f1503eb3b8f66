#pragma once

#include <memory>

#include "cli/command.hpp"

namespace oreflow::core {
class Desk;
}

namespace oreflow::cli {

// Those of `run`.
std::vector<Option> web_options();
// Serves the control room until the result is destroyed. Null without --web.
std::shared_ptr<void> serve_web(const Arguments& arguments, core::Desk& desk, Console& console);

}  // namespace oreflow::cli
