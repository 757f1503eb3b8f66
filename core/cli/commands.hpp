#pragma once

#include "cli/console.hpp"
#include "graph/plant.hpp"

namespace oreflow::cli {

enum ExitStatus : int { kDone = 0, kFailed = 1, kWrongUsage = 2 };

// Ends the program with kWrongUsage.
struct UsageError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// The command line, read.
struct Arguments {
  std::vector<std::string> names;  // graphs, or a node type
  std::vector<core::Override> overrides;
  int threads = 1;
  bool markdown = false;
};

// The installed plugins and graphs: those beside the program, then those on OREFLOW_PLUGIN_PATH.
struct Installation {
  explicit Installation(Console& console);

  // Prints every error and throws UsageError unless the graphs are sound.
  core::Plant check(const Arguments& arguments, bool together);

  Console& console;
  core::Registry registry;
  core::Environment environment;
};

core::Folders graph_folders();

ExitStatus run_command(const Arguments& arguments, Console& console);
ExitStatus check_command(const Arguments& arguments, Console& console);
ExitStatus nodes_command(const Arguments& arguments, Console& console);

}  // namespace oreflow::cli
