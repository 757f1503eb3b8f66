#include <fmt/format.h>

#include <algorithm>
#include <oreflow/errors.hpp>

#include "cli/commands.hpp"

namespace oreflow::cli {
namespace {

using Rows = std::vector<std::vector<std::string>>;

void print_table(const std::vector<std::string>& header, const Rows& rows, bool markdown) {
  if (rows.empty()) return;
  if (markdown) {
    fmt::print("\n| {} |\n|{}|\n", fmt::join(header, " | "),
               fmt::join(std::vector<std::string>(header.size(), " --- "), "|"));
    for (std::vector<std::string> row : rows) {
      for (std::string& cell : row)
        for (auto at = cell.find('|'); at != std::string::npos; at = cell.find('|', at + 2))
          cell.insert(at, "\\");
      row[0] = "`" + row[0] + "`";
      fmt::print("| {} |\n", fmt::join(row, " | "));
    }
    return;
  }
  std::vector<std::size_t> widths(header.size());
  for (const auto& row : rows)
    for (std::size_t i = 0; i + 1 < row.size(); ++i) widths[i] = std::max(widths[i], row[i].size());
  fmt::print("\n{}s:\n", header[0]);
  for (const auto& row : rows) {
    for (std::size_t i = 0; i < row.size(); ++i)
      fmt::print("  {:{}}", row[i], std::max<std::size_t>(widths[i], 1));
    fmt::print("\n");
  }
}

Rows port_rows(const NodeType& type, const Node& node, bool is_actuator) {
  Rows rows;
  for (const InputInfo& input : std::span(type.inputs).subspan(is_actuator ? 1 : 0)) {
    if (input.kind == InputInfo::Kind::layers)
      rows.push_back({"in", "any that can be drawn", "any number"});
    else if (input.kind == InputInfo::Kind::feedback)
      rows.push_back({"feedback", std::string(input.type.name), "optional"});
    else
      rows.push_back(
          {"in", std::string(input.type.name), input.type.name == Record::kPortType ? "one or more" : ""});
  }
  if (type.result) rows.push_back({"NODE", std::string(type.result->name), "main output"});
  for (const OutputInfo& output : node.declared_outputs())
    rows.push_back({"NODE." + output.name, std::string(output.type.name), output.help});
  return rows;
}

Rows param_rows(const Node& node) {
  Rows rows;
  for (const ParamBase* param : node.declared_params()) {
    const ParamInfo& info = param->info();
    std::string values = info.choices.empty() ? info.type : fmt::format("{}", fmt::join(info.choices, ", "));
    if (info.range) values += fmt::format(", {} to {}", info.range->min, info.range->max);
    const std::string fallback = info.default_text.empty() ? "optional" : "default " + info.default_text;
    rows.push_back({info.name, values, info.required ? "required" : fallback, info.help});
  }
  return rows;
}

Rows column_rows(const Node& node) {
  Rows rows;
  for (const Column* column : node.declared_columns()) {
    const std::string only = column->trait().empty() ? "" : fmt::format(" (when {})", column->trait());
    rows.push_back(
        {column->info().name, std::string(name_of(column->info().kind)), column->info().help + only});
  }
  return rows;
}

void describe(core::Registry& registry, const std::string& name, bool markdown) {
  const NodeType* type = registry.node_type(name);
  if (type == nullptr)
    throw UsageError(
        fmt::format("unknown node type '{}'{}", name, suggestion(name, registry.names(kNodeInterface))));
  const std::unique_ptr<Node> node = type->create();
  fmt::print("{}{}\n\n{}.{}\n", markdown ? "\n## " : "", name, registry.entry(kNodeInterface, name).help,
             type->stateful ? " Sees samples in order." : "");
  print_table({"Port", "Type", ""}, port_rows(*type, *node, name.starts_with(core::kActuatorPrefix)),
              markdown);
  print_table({"Parameter", "Values", "", ""}, param_rows(*node), markdown);
  print_table({"Column", "Kind", ""}, column_rows(*node), markdown);
}

ExitStatus nodes_command(const Arguments& arguments, Console& console) {
  Installation installation(console);
  core::Registry& registry = installation.registry;
  const std::vector<std::string> all = registry.names(kNodeInterface);
  if (arguments.names.empty() && !arguments.given.has("markdown")) {
    for (const std::string& name : all)
      fmt::print("{:32}{}\n", name, registry.entry(kNodeInterface, name).help);
    return kDone;
  }
  if (arguments.given.has("markdown"))
    fmt::print("# Node reference\n\nWritten by `oreflow nodes --markdown`.\n");
  for (const std::string& name : arguments.names.empty() ? all : arguments.names)
    describe(registry, name, arguments.given.has("markdown"));
  return kDone;
}

const Registered kNodes({.name = "nodes",
                         .operands = "[TYPE]",
                         .help = "list the node types, or the ports, parameters and columns of one",
                         .group = Group::writing,
                         .options = {{"markdown", nullptr, "writes the reference page"}},
                         .run = nodes_command});

}  // namespace
}  // namespace oreflow::cli
