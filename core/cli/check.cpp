#include <fmt/core.h>

#include "cli/commands.hpp"

namespace oreflow::cli {
namespace {

ExitStatus check_command(const Arguments& arguments, Console& console) {
  Installation installation(console);
  const core::Plant plant = installation.check(arguments, false);
  for (const core::Graph& line : plant.lines) fmt::print("{}: ok, {} nodes\n", line.name, line.nodes.size());
  return kDone;
}

const Registered kCheck({.name = "check",
                         .operands = "GRAPH...",
                         .help = "list every error in the graphs, and run nothing",
                         .group = Group::writing,
                         .shared_options = "input output model set",
                         .run = check_command});

}  // namespace
}  // namespace oreflow::cli
