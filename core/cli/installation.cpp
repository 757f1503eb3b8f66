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

core::RosterRequest request_of(const Arguments& arguments) {
  if (arguments.names.empty())
    throw UsageError(fmt::format("name a graph: a YAML file, or one of {}",
                                 fmt::join(core::shipped_graphs(graph_folders()), ", ")));
  return {arguments.names, graph_folders(), arguments.overrides, arguments.model};
}

}  // namespace

core::Folders plugin_folders() { return folders("lib/oreflow"); }
core::Folders graph_folders() { return folders("share/oreflow/graphs"); }

core::StateFolder state_folder(const Arguments& arguments) {
  return core::StateFolder(arguments.given.text("state"));
}

Installation::Installation(Console& console, core::StateFolder state)
    : console(console),
      registry(plugin_folders(), console.log()),
      environment{registry, console.log(), std::move(state)} {}

std::vector<core::Document> Installation::documents(const Arguments& arguments, core::Errors& errors) {
  std::vector<core::Document> documents;
  core::Roster roster = core::read_roster(request_of(arguments));
  errors.insert(errors.end(), roster.errors.begin(), roster.errors.end());
  for (core::Draft& draft : roster.lines) {
    errors.insert(errors.end(), draft.errors.begin(), draft.errors.end());
    if (!draft.document.where.file.empty()) documents.push_back(std::move(draft.document));
  }
  return documents;
}

core::RosterRequest Installation::roster_request(const Arguments& arguments) const {
  core::RosterRequest request = request_of(arguments);
  request.kept = arguments.given.has("state") || arguments.given.has("web");
  request.state = environment.state;
  return request;
}

std::vector<core::CheckedLine> Installation::check(const Arguments& arguments, bool to_run) {
  return check(core::read_roster(roster_request(arguments)), arguments, to_run);
}

std::vector<core::CheckedLine> Installation::check(core::Roster roster, const Arguments& arguments,
                                                   bool to_run) {
  core::Errors& errors = roster.errors;
  core::LineChecker checker(environment, to_run);
  std::vector<core::CheckedLine> lines;
  for (const core::Draft& draft : roster.lines) {
    lines.push_back(checker.check(draft, errors));
    if (std::error_code absent; fs::exists(draft.spec.site_file, absent))
      environment.log(LogLevel::info, fmt::format("{}: with what the control room saved in {}",
                                                  draft.spec.name, draft.spec.site_file.string()));
  }
  if (errors.empty() && !roster.of_plant_file && !checker.has_read_a_model() && !arguments.model.empty())
    throw UsageError("--model is given, but no node of the graph is trainable");
  checker.check_together(lines, to_run || roster.of_plant_file, errors);
  core::throw_if_any(errors);
  return lines;
}

}  // namespace oreflow::cli
