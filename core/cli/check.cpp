#include <fmt/core.h>

#include "cli/check_plugin.hpp"

namespace oreflow::cli {
namespace {

ExitStatus check_command(const Arguments& arguments, Console& console) {
  if (arguments.given.has("plugin")) return check_plugin(arguments, console);
  Installation installation(console);
  for (const core::CheckedLine& line : installation.check(arguments, false))
    fmt::print("{}: ok, {} nodes\n", line.graph.name, line.graph.nodes.size());
  return kDone;
}

const Registered kCheck({.name = "check",
                         .operands = "GRAPH...",
                         .help = "list every error in graphs or a plant file, and run nothing",
                         .group = Group::writing,
                         .shared_options = "input output model set",
                         .options = {{"plugin", "FILE.so",
                                      "tests that plugin's nodes against the contract instead"}},
                         .run = check_command});

}  // namespace
}  // namespace oreflow::cli
