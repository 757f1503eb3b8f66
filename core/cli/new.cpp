// The commands new and new-plugin. Neither overwrites anything.
#include <fmt/core.h>

#include <boost/algorithm/string/replace.hpp>
#include <oreflow/errors.hpp>
#include <oreflow/installation.hpp>
#include <sstream>

#include "cli/commands.hpp"
#include "learning/files.hpp"

namespace oreflow::cli {
namespace {

namespace fs = std::filesystem;

fs::path shipped_graph(const std::string& name) {
  for (const fs::path& folder : graph_folders())
    if (fs::path path = folder / (name + ".yaml"); fs::exists(path)) return path;
  throw UsageError(fmt::format("no shipped graph is named '{}'{}", name,
                               suggestion(name, core::shipped_graphs(graph_folders()))));
}

ExitStatus new_command(const Arguments& arguments, Console& /*console*/) {
  const std::vector<std::string>& names = arguments.names;
  if (names.empty() || names.size() > 2)
    throw UsageError("name the new file, as in: oreflow new monitor cell-3.yaml");
  fs::path path = names.back();
  if (path.extension() != ".yaml" && path.extension() != ".yml") path += ".yaml";
  if (fs::exists(fs::symlink_status(path))) throw std::runtime_error(path.string() + " exists already");
  const bool named_as_shipped = std::ranges::count(core::shipped_graphs(graph_folders()), names[0]) > 0;
  const std::string from = names.size() == 2 || named_as_shipped ? names[0] : "monitor";

  // Without a name of its own, the line is named after the file.
  std::istringstream lines(core::read_bytes(shipped_graph(from)));
  std::string text;
  for (std::string line; std::getline(lines, line);)
    if (!line.starts_with("name:")) text += line + "\n";
  core::replace_file(fs::absolute(path), text);
  fmt::print("{0}: a copy of {1}. Edit it, then: oreflow check {0}\n", path.string(), from);
  return kDone;
}

ExitStatus new_plugin_command(const Arguments& arguments, Console& /*console*/) {
  if (arguments.names.size() != 1) throw UsageError("name the new plugin's folder");
  const fs::path folder = core::canonical_path(arguments.names[0]);
  if (fs::exists(folder) && (!fs::is_directory(folder) || !fs::is_empty(folder)))
    throw std::runtime_error(folder.string() + " exists already, and is not an empty folder");
  // It names a CMake target, a library and node types.
  std::string name;
  for (const unsigned char letter : folder.filename().string())
    name += std::isalnum(letter) != 0 ? static_cast<char>(std::tolower(letter)) : '_';
  const fs::path model = shipped_file("plugin-template");
  if (!fs::exists(model)) throw std::runtime_error("the SDK is not installed: its package is oreflow-dev");
  const fs::path prefix = model.parent_path().parent_path().parent_path();
  for (const auto& file : fs::directory_iterator(model)) {
    std::string text = core::read_bytes(file.path());
    boost::replace_all(text, "myplugin", name);
    boost::replace_all(text, "@PREFIX@", prefix.string());
    core::replace_file(folder / file.path().filename(), text);
  }
  fmt::print(
      "Wrote {}. In it, run:\n  cmake -B build && cmake --build build && ctest --test-dir build\n"
      "  OREFLOW_PLUGIN_PATH=build oreflow run graph.yaml\n",
      folder.string());
  return kDone;
}

const Registered kNew({.name = "new",
                       .operands = "[GRAPH] FILE",
                       .help = "start a graph from a shipped one, by default monitor",
                       .group = Group::writing,
                       .run = new_command});
const Registered kNewPlugin({.name = "new-plugin",
                             .operands = "DIR",
                             .help = "write a plugin project with a node, a test and a graph",
                             .group = Group::writing,
                             .run = new_plugin_command});

}  // namespace
}  // namespace oreflow::cli
