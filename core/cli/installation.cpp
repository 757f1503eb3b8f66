#include <fmt/format.h>

#include <sstream>

#include "cli/commands.hpp"

namespace oreflow::cli {
namespace {

namespace fs = std::filesystem;

core::Folders folders(const char* below_prefix) {
  core::Folders all{fs::read_symlink("/proc/self/exe").parent_path().parent_path() / below_prefix};
  const char* variable = std::getenv("OREFLOW_PLUGIN_PATH");
  std::istringstream path(variable != nullptr ? variable : "");
  for (std::string folder; std::getline(path, folder, ':');)
    if (!folder.empty()) all.emplace_back(folder);
  return all;
}

}  // namespace

core::Folders graph_folders() { return folders("share/oreflow/graphs"); }

Installation::Installation(Console& console)
    : console(console),
      registry(folders("lib/oreflow"), console.log()),
      environment{registry, console.log()} {}

core::Plant Installation::check(const Arguments& arguments, bool together) {
  if (arguments.names.empty())
    throw UsageError(fmt::format("name a graph: a YAML file, or one of {}",
                                 fmt::join(core::shipped_graphs(graph_folders()), ", ")));
  core::Errors errors;
  core::Plant plant = core::check_plant({arguments.names, graph_folders(), arguments.overrides, together},
                                        environment, errors);
  for (const SettingError& error : errors)
    console.print(fmt::format("{}: error: {}", error.where.text(), error.what()));
  if (!errors.empty()) throw UsageError("");
  return plant;
}

}  // namespace oreflow::cli
