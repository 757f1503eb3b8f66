#include <fmt/format.h>

#include <sstream>

#include "cli/commands.hpp"
#include "learning/serving.hpp"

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

core::StateFolder state_folder(const Arguments& arguments) {
  return core::StateFolder(arguments.given.text("state"));
}

Installation::Installation(Console& console, core::StateFolder state)
    : console(console),
      registry(folders("lib/oreflow"), console.log()),
      environment{registry, console.log(), std::move(state)} {}

std::vector<core::Document> Installation::documents(const Arguments& arguments, core::Errors& errors) {
  if (arguments.names.empty())
    throw UsageError(fmt::format("name a graph: a YAML file, or one of {}",
                                 fmt::join(core::shipped_graphs(graph_folders()), ", ")));
  return core::load_documents({arguments.names, graph_folders(), arguments.overrides}, errors);
}

core::Plant Installation::check(const Arguments& arguments, bool to_run) {
  core::Errors errors;
  std::vector<core::Graph> lines;
  std::optional<core::Model> model;  // read once, for the first line that needs it
  for (const core::Document& document : documents(arguments, errors)) {
    core::Graph& graph = lines.emplace_back(core::check_graph(document, environment, errors));
    const auto learner = std::ranges::find_if(graph.nodes, &core::GraphNode::trainable);
    if (learner == graph.nodes.end() || !errors.empty()) continue;
    if (!model && !arguments.model.empty()) model = core::load_model(arguments.model);
    if (model)
      core::serving_graph(*model, document, environment, errors).nodes.swap(graph.nodes);
    else if (to_run)
      errors.emplace_back(
          learner->where,
          fmt::format("'{}' must be trained: make a model with `oreflow train`, and give it with --model",
                      learner->name));
    else
      core::Plan(document, environment, errors);
  }
  if (errors.empty() && !model && !arguments.model.empty())
    throw UsageError("--model is given, but no node of the graph is trainable");
  core::Plant plant = core::join_lines(std::move(lines), to_run, environment, errors);
  core::throw_if_any(errors);
  return plant;
}

}  // namespace oreflow::cli
