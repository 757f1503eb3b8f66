#pragma once

#include "cli/arguments.hpp"
#include "cli/console.hpp"
#include "graph/plant.hpp"

namespace oreflow::cli {

enum ExitStatus : int { kDone = 0, kFailed = 1, kWrongUsage = 2 };

// The installed plugins and graphs: those beside the program, then those on OREFLOW_PLUGIN_PATH.
struct Installation {
  explicit Installation(Console& console);

  static std::vector<core::Document> documents(const Arguments& arguments, core::Errors& errors);
  // Throws GraphErrors unless the graphs are sound and, if they are to run, have their models.
  core::Plant check(const Arguments& arguments, bool to_run);

  Console& console;
  core::Registry registry;
  core::Environment environment;
};

core::Folders graph_folders();

ExitStatus run_command(const Arguments& arguments, Console& console);
ExitStatus check_command(const Arguments& arguments, Console& console);
ExitStatus train_command(const Arguments& arguments, Console& console);
ExitStatus eval_command(const Arguments& arguments, Console& console);
ExitStatus nodes_command(const Arguments& arguments, Console& console);

}  // namespace oreflow::cli
