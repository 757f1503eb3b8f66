#include <fcntl.h>
#include <fmt/core.h>

#include <boost/algorithm/string/case_conv.hpp>
#include <boost/algorithm/string/replace.hpp>
#include <oreflow/descriptor.hpp>

#include "cli/commands.hpp"
#include "learning/files.hpp"
#include "temporary_folder.hpp"

namespace oreflow::cli {
namespace {

namespace fs = std::filesystem;

std::string escaped(std::string text) {
  boost::replace_all(text, "\\", "\\\\");
  boost::replace_all(text, "\"", "\\\"");
  boost::replace_all(text, "&", "&amp;");
  return text;
}

const char* colour_of(const core::GraphNode& node) {
  if (node.is_actuator()) return "#f6d9b0";
  if (node.trainable() != nullptr) return "#d5e5f6";
  return node.type->role != NodeType::Role::step || !node.type->result ? "#dddddd" : "white";
}

std::string line_dot(const core::Graph& graph, std::size_t line) {
  std::string dot = fmt::format("  subgraph cluster_{} {{\n    label=\"{}\"\n", line, escaped(graph.name));
  for (std::size_t position = 0; position < graph.nodes.size(); ++position) {
    const core::GraphNode& node = graph.nodes[position];
    dot += fmt::format("    n{}_{} [label=\"{}\\n{}\", fillcolor=\"{}\"]\n", line, position,
                       escaped(node.name), escaped(node.type_name), colour_of(node));
    // An actuator's first input is the guard's own, which no file names.
    for (std::size_t i = node.is_actuator() ? 1 : 0; i < node.edges.size(); ++i)
      for (const core::Port port : node.edges[i])
        dot += fmt::format(
            "    n{0}_{1} -> n{0}_{2} [label=\"{3}\"{4}]\n", line, port.node, position,
            escaped(graph.output(port).name),
            node.type->inputs[i].kind == InputInfo::Kind::feedback ? ", style=dashed, constraint=false" : "");
  }
  return dot + "  }\n";
}

// The user's file name never reaches the shell.
std::string rendered(const std::string& dot, const std::string& format) {
  const core::TemporaryFolder folder;
  const Descriptor inherited(open(folder.path().c_str(), O_RDONLY), folder.path());
  core::replace_file(folder.path() / "graph", dot);
  const int status = std::system(
      fmt::format("cd /proc/self/fd/{} && dot -T{} graph >picture", inherited.get(), format).c_str());
  if (status != 0)
    throw std::runtime_error(
        "Graphviz's dot did not run: install the package graphviz, or write a .dot file");
  return core::read_bytes(folder.path() / "picture");
}

ExitStatus draw_command(const Arguments& given, Console& console) {
  Arguments arguments = given;
  std::erase_if(arguments.overrides,
                [](const core::Override& one) { return one.value.where.file == "--output"; });
  const std::string output = given.given.has("output") ? given.given.text("output") : "-";
  const std::string extension = boost::to_lower_copy(fs::path(output).extension().string());
  if (output != "-" && !std::set<std::string>{".svg", ".png", ".pdf", ".dot"}.contains(extension))
    throw UsageError("--output names a file ending in .svg, .png, .pdf or .dot");

  Installation installation(console);
  core::Errors errors;
  std::string dot = R"(digraph {
  graph [rankdir=LR, fontname=Helvetica, color=grey]
  node [shape=box, style="rounded,filled", fontname=Helvetica, fontsize=11]
  edge [fontname=Helvetica, fontsize=9, color="#666666"]
)";
  std::size_t line = 0;
  for (const core::Document& document : Installation::documents(arguments, errors))
    if (const core::Graph graph = core::check_graph(document, installation.environment, errors);
        errors.empty())
      dot += line_dot(graph, line++);
  core::throw_if_any(errors);
  dot += "}\n";
  if (output == "-")
    fmt::print("{}", dot);
  else
    core::replace_file(fs::absolute(output), extension == ".dot" ? dot : rendered(dot, extension.substr(1)));
  return kDone;
}

const Registered kDraw({.name = "draw",
                        .operands = "GRAPH...",
                        .help = "draw graphs or a plant file",
                        .group = Group::writing,
                        .shared_options = "input set",
                        .options = {{"output", "FILE",
                                     "an .svg, .png, .pdf or .dot file (default: DOT on standard output)"}},
                        .run = draw_command});

}  // namespace
}  // namespace oreflow::cli
