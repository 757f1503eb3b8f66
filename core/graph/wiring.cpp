#include "graph/wiring.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <boost/graph/adjacency_list.hpp>
#include <boost/graph/depth_first_search.hpp>
#include <oreflow/errors.hpp>

namespace oreflow::core {
namespace {

using Kind = InputInfo::Kind;

std::string node_of(const Setting& address) { return address.text.substr(0, address.text.find('.')); }

std::string wanted_by(const InputInfo& input) {
  return input.kind == Kind::layers ? "something to draw" : std::string(input.type.name);
}

bool takes(const InputInfo& input, const std::vector<Port>& edges, const PortType& type) {
  if (input.kind == Kind::layers) return type.draw != nullptr;
  const bool joins = input.kind == Kind::payload && type.name == Record::kPortType;
  return input.type.name == type.name && (joins || edges.empty());
}

// " (did you mean 'x'?)" for the outputs that give one of these types.
std::string candidates(const Graph& graph, const GraphNode& reader, const std::vector<std::string>& types) {
  std::vector<std::string> names;
  for (const GraphNode& node : graph.nodes)
    for (std::size_t i = 0; i < node.outputs.size(); ++i)
      if (&node != &reader && std::ranges::count(types, node.outputs[i].type.name) > 0)
        names.push_back(i == 0 ? node.name : node.name + "." + node.outputs[i].name);
  return suggestion("", names);
}

// `position` is that of the node which the address names, if there is one.
Port port_at(const Graph& graph, std::optional<std::size_t> position, const Setting& address) {
  std::string text;
  read(address, text);
  const std::string node_name = node_of(address);
  std::vector<std::string> choices;
  if (!position) {
    if (text.find(',') != std::string::npos)
      throw SettingError(address.where, fmt::format("several nodes go in brackets: [{}]", text));
    for (const GraphNode& other : graph.nodes) choices.push_back(other.name);
    throw SettingError(address.where,
                       fmt::format("unknown node '{}'{}", node_name, suggestion(node_name, choices)));
  }
  const std::vector<OutputInfo>& outputs = graph.nodes[*position].outputs;
  for (std::size_t i = 0; i < outputs.size(); ++i) {
    if (outputs[i].name.empty()) continue;
    choices.push_back(node_name + "." + outputs[i].name);
    if (text == choices.back() || text == node_name) return {*position, i};
  }
  throw SettingError(address.where,
                     choices.empty() ? fmt::format("'{}' is a sink and has no output", node_name)
                                     : fmt::format("unknown output '{}'{}", text, suggestion(text, choices)));
}

void connect(Graph& graph, GraphNode& node, Port port, const Setting& address, bool feedback) {
  const PortType& type = graph.output(port).type;
  std::vector<std::string> wanted;
  for (std::size_t i = 0; i < node.edges.size(); ++i) {
    const InputInfo& input = node.type->inputs[i];
    if ((input.kind == Kind::feedback) != feedback || (node.is_actuator() && i == 0)) continue;
    if (takes(input, node.edges[i], type)) return node.edges[i].push_back(port);
    wanted.push_back(wanted_by(input));
  }
  if (wanted.empty())
    throw SettingError(address.where, fmt::format("{} takes no {}: remove it", node.type_name,
                                                  feedback ? "feedback" : "input"));
  if (std::ranges::count(wanted, type.name) > 0)
    throw SettingError(address.where, fmt::format("{} takes no further {}: remove '{}'", node.type_name,
                                                  type.name, address.text));
  throw SettingError(address.where, fmt::format("mismatched ports: '{}' gives {}, but {} takes {}{}",
                                                address.text, type.name, node.type_name,
                                                fmt::join(wanted, " and "), candidates(graph, node, wanted)));
}

using Dependencies =
    boost::adjacency_list<boost::vecS, boost::vecS, boost::directedS, boost::no_property, const Location*>;

// Edges point from a node to its inputs, so that nodes finish in running order.
struct OrderVisitor : boost::default_dfs_visitor {
  const Graph& graph;
  std::vector<std::size_t>& order;
  std::vector<std::size_t> path;

  void discover_vertex(std::size_t node, const Dependencies& /*all*/) { path.push_back(node); }
  void finish_vertex(std::size_t node, const Dependencies& /*all*/) {
    path.pop_back();
    order.push_back(node);
  }
  void back_edge(Dependencies::edge_descriptor edge, const Dependencies& all) const {
    const std::size_t first = boost::target(edge, all);
    std::string cycle = graph.nodes[first].name;
    for (auto node = path.rbegin(); *node != first; ++node) cycle += " -> " + graph.nodes[*node].name;
    throw SettingError(*all[edge],
                       fmt::format("cycle: {} -> {} (to use the value of the sample before, move one "
                                   "edge from 'in:' to 'feedback:')",
                                   cycle, graph.nodes[first].name));
  }
};

}  // namespace

Port Graph::find_port(const Setting& address) const {
  const auto node = std::ranges::find(nodes, node_of(address), &GraphNode::name);
  return port_at(*this, node != nodes.end() ? std::optional<std::size_t>(node - nodes.begin()) : std::nullopt,
                 address);
}

Wiring::Wiring(Graph& graph, const Setting& entries) : graph_(graph), entries_(entries) {
  for (std::size_t i = 0; i < entries.keys.size(); ++i) positions_.emplace(entries.keys[i].text, i);
}

std::optional<std::size_t> Wiring::position_of(const Setting& address) const {
  const auto found = positions_.find(node_of(address));
  return found != positions_.end() ? std::optional(found->second) : std::nullopt;
}

bool Wiring::wire(std::size_t position, Errors& errors) {
  GraphNode& node = graph_.nodes[position];
  node.edges.resize(node.type->inputs.size());
  bool wired = errors.size() < kMaxErrors;
  for (const bool feedback : {false, true}) {
    for (const Setting& address : values_under(entries_.items[position], feedback ? "feedback" : "in")) {
      const std::optional<std::size_t> from = position_of(address);
      try {
        if ((from && !graph_.nodes[*from].node) || errors.size() >= kMaxErrors)
          wired = false;
        else
          connect(graph_, node, port_at(graph_, from, address), address, feedback);
      } catch (const SettingError& error) {
        errors.push_back(error);
        wired = false;
      }
    }
  }
  for (std::size_t i = 0; wired && i < node.edges.size(); ++i) {
    const InputInfo& input = node.type->inputs[i];
    if (!node.edges[i].empty()) continue;
    if (input.kind == Kind::payload) {
      errors.emplace_back(node.where, fmt::format("'{}' needs {} in its 'in:'{}", node.name, input.type.name,
                                                  candidates(graph_, node, {wanted_by(input)})));
      wired = false;
    } else if (input.kind == Kind::feedback && node.type_name.starts_with("optimize.")) {
      // It could not know what was really applied.
      errors.emplace_back(node.where, fmt::format("'{}' needs its actuator in its 'feedback:'", node.name));
      wired = false;
    }
  }
  return wired;
}

std::vector<std::size_t> Wiring::running_order() const {
  std::vector<std::vector<Setting>> inputs;
  for (const Setting& entry : entries_.items) inputs.push_back(values_under(entry, "in"));
  Dependencies dependencies(graph_.nodes.size());
  for (std::size_t node = 0; node < inputs.size(); ++node)
    for (const Setting& address : inputs[node])
      if (const auto from = position_of(address)) boost::add_edge(node, *from, &address.where, dependencies);

  std::vector<std::size_t> order;
  std::vector<boost::default_color_type> colours(graph_.nodes.size());
  boost::depth_first_search(dependencies, OrderVisitor{{}, graph_, order}, colours.data());
  std::stable_partition(order.begin(), order.end(), [&](std::size_t node) {
    return graph_.nodes[node].type != nullptr && graph_.nodes[node].type->role == NodeType::Role::source;
  });
  return order;
}

}  // namespace oreflow::core
