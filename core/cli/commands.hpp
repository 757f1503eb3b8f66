#pragma once

#include "cli/arguments.hpp"
#include "cli/command.hpp"
#include "cli/console.hpp"
#include "service/line_plan.hpp"

namespace oreflow::cli {

// The installed plugins and graphs: those beside the program, then those on OREFLOW_PLUGIN_PATH.
struct Installation {
  explicit Installation(Console& console, core::StateFolder state = {});

  static std::vector<core::Document> documents(const Arguments& arguments, core::Errors& errors);
  // Throws GraphErrors unless the graphs are sound and, if they are to run, have their models.
  std::vector<core::CheckedLine> check(const Arguments& arguments, bool to_run);
  std::vector<core::CheckedLine> check(core::Roster roster, const Arguments& arguments, bool to_run);
  core::RosterRequest roster_request(const Arguments& arguments) const;

  Console& console;
  core::Registry registry;
  core::Environment environment;
};

core::Folders plugin_folders();
core::Folders graph_folders();
// The one of --state, or else the default.
core::StateFolder state_folder(const Arguments& arguments);

}  // namespace oreflow::cli
