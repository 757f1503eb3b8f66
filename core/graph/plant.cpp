#include "graph/plant.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <oreflow/errors.hpp>

namespace oreflow::core {
namespace {

// Each would quietly make a file or folder with an odd name.
void check_spelling(const Setup::Claim& claim, Errors& errors) {
  const std::string& path = claim.path;
  const bool has_drive =
      path.size() > 2 && std::isalpha(static_cast<unsigned char>(path[0])) != 0 && path.substr(1, 2) == ":/";
  if (has_drive || path.find('\\') != std::string::npos)
    errors.emplace_back(claim.where,
                        fmt::format("'{}' is a Windows path: write one of this machine, with /", path));
  if (path.starts_with("~/"))
    errors.emplace_back(claim.where,
                        fmt::format("'{}': only a shell knows '~', so write the folder in full", path));
}

void check_claims(const Plant& plant, bool together, Environment& environment, Errors& errors) {
  std::map<std::filesystem::path, std::string> writers;
  const std::scoped_lock lock(environment.resources_mutex);
  for (const Graph& line : plant.lines) {
    if (!together) writers.clear();
    for (const GraphNode& node : line.nodes) {
      for (const Setup::Claim& claim : node.setup.claims) {
        if (claim.path == "/dev/null") continue;
        if (!node.is_actuator()) check_spelling(claim, errors);
        const auto added = writers.emplace(canonical_path(claim.path), line.name + "/" + node.name);
        environment.claimed.insert(added.first->first);
        if (added.second) continue;
        const std::string hint =
            node.is_actuator() ? "" : fmt::format(", as with --set {}:output=FILE", line.name);
        errors.emplace_back(
            claim.where,
            fmt::format("{}/{} and {} both write {}: give each its own{}", line.name, node.name,
                        added.first->second, claim.path == "-" ? "standard output" : claim.path, hint));
      }
    }
  }
}

void check_links(const Plant& plant, bool together, Errors& errors) {
  std::vector<std::string> names;
  for (const Graph& line : plant.lines) names.push_back(line.name);
  std::vector<std::set<std::size_t>> follows(names.size());  // itself too, and through other lines
  for (std::size_t reader = 0; reader < names.size(); ++reader) follows[reader].insert(reader);

  const auto add = [&](std::size_t reader, const Subscription& subscription, const Location& where) {
    const std::size_t line = std::ranges::find(names, subscription.line) - names.begin();
    if (line == names.size() && !together) return;
    if (line == names.size())
      throw SettingError(where, fmt::format("no line of this run is named '{}'{}", subscription.line,
                                            suggestion(subscription.line, names)));
    // On recordings each would wait for the other.
    if (follows[line].contains(reader))
      throw SettingError(where,
                         fmt::format("cycle: line '{}' depends on '{}' itself; combine them in a third line",
                                     names[line], names[reader]));
    link_to(plant.lines[line], subscription, where);
    const std::set<std::size_t> further = follows[line];
    for (auto& followed : follows)
      if (followed.contains(reader)) followed.insert(further.begin(), further.end());
  };
  for (std::size_t reader = 0; reader < names.size(); ++reader)
    for (const GraphNode& node : plant.lines[reader].nodes)
      for (const Subscription& subscription : node.setup.subscriptions)
        collecting(errors, [&] { add(reader, subscription, node.where); });
}

}  // namespace

Link link_to(const Graph& followed, const Subscription& subscription, const Location& where) {
  Link link{&subscription, followed.find_port(Setting::scalar(subscription.port, where))};
  const bool is_record = followed.output(link.port).type.name == Record::kPortType;
  const Columns columns = is_record ? followed.nodes[link.port.node].setup.output_columns : Columns();
  for (const std::string& name : subscription.columns) {
    const auto found = std::ranges::find(columns, name, &ColumnInfo::name);
    if (found == columns.end() || found->kind != ColumnKind::number)
      throw SettingError(where, fmt::format("{}/{} has no number column '{}'{}", followed.name,
                                            subscription.port, name, suggestion(name, names_of(columns))));
    link.columns.push_back(found - columns.begin());
  }
  return link;
}

Plant join_lines(std::vector<Graph> lines, bool together, Environment& environment, Errors& errors) {
  Plant plant{std::move(lines)};
  check_claims(plant, together, environment, errors);
  if (errors.empty()) check_links(plant, together, errors);
  return plant;
}

void throw_if_any(Errors errors) {
  if (errors.empty()) return;
  const auto key = [](const SettingError& error) {
    return std::tuple(std::string_view(error.where.file), error.where.line, error.where.column,
                      std::string_view(error.what()));
  };
  std::ranges::sort(errors, {}, key);
  const auto same = [&](const SettingError& a, const SettingError& b) { return key(a) == key(b); };
  errors.erase(std::unique(errors.begin(), errors.end(), same), errors.end());
  throw GraphErrors(std::move(errors));
}

}  // namespace oreflow::core
