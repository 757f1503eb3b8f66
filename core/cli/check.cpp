#include <fmt/core.h>

#include "cli/commands.hpp"

namespace oreflow::cli {

ExitStatus check_command(const Arguments& arguments, Console& console) {
  Installation installation(console);
  const core::Plant plant = installation.check(arguments, false);
  for (const core::Graph& line : plant.lines) fmt::print("{}: ok, {} nodes\n", line.name, line.nodes.size());
  return kDone;
}

}  // namespace oreflow::cli
