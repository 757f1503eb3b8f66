#include "graph/graph.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <oreflow/errors.hpp>
#include <unordered_set>

#include "graph/wiring.hpp"

namespace oreflow::core {
namespace {

const std::vector<std::string> kCommonKeys{"type", "in", "feedback", "prefix"};
const std::vector<std::string> kLeadingColumns{"frame", "time", "source", "quality", "reason"};

class Checker {
 public:
  Checker(const Document& document, Environment& environment, Errors& errors, const FittedNodes& fitted)
      : document_(document),
        environment_(environment),
        errors_(errors),
        fitted_(fitted),
        sound_(document.nodes.keys.size(), true) {
    graph_.name = document.name;
    graph_.nodes.resize(sound_.size());
  }

  Graph check() {
    for (std::size_t i = 0; i < sound_.size(); ++i) attempt(i, [&] { create(i); });
    Wiring wiring(graph_, document_.nodes);
    for (std::size_t i = 0; i < sound_.size(); ++i)
      if (graph_.nodes[i].node && !wiring.wire(i, errors_)) sound_[i] = false;
    find_source();
    try {
      const std::vector<std::size_t> order = wiring.running_order();
      for (const std::size_t i : order) attempt(i, [&] { prepare(i); });
      for (const std::size_t i : order) attempt(i, [&] { check_feedback(i); });
      reorder(order);
      if (errors_.empty()) finish_edges();
    } catch (const SettingError& cycle) {
      errors_.push_back(cycle);
    }
    return std::move(graph_);
  }

 private:
  const Setting& entry(std::size_t node) const { return document_.nodes.items[node]; }

  void attempt(std::size_t node, const std::function<void()>& step) {
    try {
      if (errors_.size() < kMaxErrors) return step();
    } catch (const SettingError& error) {
      errors_.push_back(error);
    } catch (...) {
      errors_.emplace_back(graph_.nodes[node].where, graph_.nodes[node].name + ": " + current_error());
    }
    sound_[node] = false;
  }

  void create(std::size_t position) {
    GraphNode& node = graph_.nodes[position];
    node.name = document_.nodes.keys[position].text;
    node.where = document_.nodes.keys[position].where;
    if (node.name.find('.') != std::string::npos)
      throw SettingError(node.where, "a node's name cannot hold a '.': use '_'");
    const Setting* type = entry(position).find("type");
    if (type == nullptr)
      throw SettingError(node.where,
                         fmt::format("'{}' needs a 'type:' (`oreflow nodes` lists them)", node.name));
    read(*type, node.type_name);
    node.type = environment_.registry.node_type(node.type_name);
    if (node.type == nullptr)
      throw SettingError(
          type->where, fmt::format("unknown node type '{}'{}", node.type_name,
                                   suggestion(node.type_name, environment_.registry.names(kNodeInterface))));
    node.host = std::make_unique<NodeHost>(environment_, graph_.name, node.name);
    node.node = node.type->create();
    node.outputs = node.type->outputs(*node.node);
    assign_params(position);
  }

  void assign_params(std::size_t position) {
    GraphNode& node = graph_.nodes[position];
    std::vector<std::string> known;
    for (ParamBase* param : node.node->declared_params()) {
      known.push_back(param->info().name);
      const Setting* given = entry(position).find(known.back());
      attempt(position, [&] { param->assign(given != nullptr ? *given : Setting{.where = node.where}); });
    }
    known.insert(known.end(), kCommonKeys.begin(), kCommonKeys.end());
    for (const Setting& key : entry(position).keys) {
      if (std::ranges::count(known, key.text) > 0) continue;
      if (document_.fixed.contains(node.name + ".type") &&
          !document_.fixed.contains(node.name + "." + key.text)) {
        node.host->log(LogLevel::info,
                       fmt::format("dropped '{}', which {} does not have", key.text, node.type_name));
      } else {
        errors_.emplace_back(key.where, fmt::format("unknown parameter '{}' for {}{}", key.text,
                                                    node.type_name, suggestion(key.text, known)));
      }
    }
  }

  void find_source() {
    for (std::size_t i = 0; i < graph_.nodes.size(); ++i) {
      const GraphNode& node = graph_.nodes[i];
      if (node.type == nullptr || node.type->role != NodeType::Role::source) continue;
      if (!source_)
        source_ = i;
      else
        errors_.emplace_back(
            node.where,
            fmt::format("one source drives a line, and that is '{}': make '{}' a graph of its own, "
                        "and join it with side.line",
                        graph_.nodes[*source_].name, node.name));
    }
    if (!source_ && std::ranges::count(graph_.nodes, nullptr, &GraphNode::type) == 0)
      errors_.emplace_back(document_.where, "the graph has no source: add a node such as source.frames");
  }

  static void add_input_columns(GraphNode& node, const GraphNode& from,
                                std::unordered_set<std::string_view>& names) {
    for (const ColumnInfo& column : from.setup.output_columns) {
      if (!names.insert(column.name).second)
        throw SettingError(node.where, fmt::format("'{}' gets the column '{}' twice: give '{}' a 'prefix:'",
                                                   node.name, column.name, from.name));
      node.setup.input_columns.push_back(column);
    }
  }

  // False where a fault upstream leaves the columns or traits unknown.
  bool inherit(std::size_t position) {
    GraphNode& node = graph_.nodes[position];
    if (source_ && position != *source_) {
      if (!sound_[*source_]) return false;
      // These hold for the whole line. A simulator may pass for a live camera, but must not move a real
      // plant.
      for (const std::string_view trait : {kLive, kSimulated})
        if (graph_.nodes[*source_].setup.has_trait(trait)) node.setup.add_trait(trait);
    }
    std::unordered_set<std::string_view> names;
    for (std::size_t i = 0; i < node.edges.size(); ++i) {
      if (node.type->inputs[i].kind == InputInfo::Kind::feedback) continue;
      for (const Port port : node.edges[i]) {
        if (!sound_[port.node]) return false;
        const GraphNode& from = graph_.nodes[port.node];
        for (const std::string& trait : from.setup.traits) node.setup.add_trait(trait);
        if (graph_.output(port).type.name == Record::kPortType) add_input_columns(node, from, names);
      }
    }
    return true;
  }

  void prepare(std::size_t position) {
    sound_[position] = sound_[position] && inherit(position);
    if (!sound_[position]) return;
    GraphNode& node = graph_.nodes[position];
    node.setup.node_name = node.name;
    if (fitted_.contains(node.name) && node.trainable() != nullptr)
      node.trainable()->load(fitted_.at(node.name));
    node.node->attach(*node.host, node.setup);
    std::string prefix;
    if (const Setting* given = entry(position).find("prefix")) read(*given, prefix);
    for (ColumnInfo& column : node.setup.output_columns) {
      column.name.insert(0, prefix);
      if (std::ranges::count(kLeadingColumns, column.name) > 0)
        throw SettingError(
            node.where, fmt::format("every row has a column '{}' already: choose another name", column.name));
    }
  }

  // The columns of a fed-back record are known only now, when the nodes downstream are prepared too.
  void check_feedback(std::size_t position) {
    GraphNode& node = graph_.nodes[position];
    for (std::size_t i = 0; sound_[position] && i < node.edges.size(); ++i) {
      if (node.type->inputs[i].kind != InputInfo::Kind::feedback) continue;
      for (const Port port : node.edges[i])
        if (sound_[port.node] && graph_.output(port).type.name == Record::kPortType)
          node.node->prepare_feedback(graph_.nodes[port.node].setup.output_columns);
    }
  }

  void reorder(const std::vector<std::size_t>& order) {
    std::vector<std::size_t> new_position(order.size());
    std::vector<GraphNode> nodes;
    for (const std::size_t old : order) {
      new_position[old] = nodes.size();
      nodes.push_back(std::move(graph_.nodes[old]));
    }
    for (GraphNode& node : nodes)
      for (auto& edges : node.edges)
        for (Port& port : edges) port.node = new_position[port.node];
    graph_.nodes = std::move(nodes);
  }

  void finish_edges() {
    for (GraphNode& node : graph_.nodes) {
      if (node.is_actuator()) node.edges[0] = {Port{0, 0}, node.edges[1].front()};
      for (const auto& edges : node.edges)
        for (const Port port : edges)
          graph_.nodes[port.node].wired_outputs |= std::uint64_t{1} << port.output;
    }
  }

  const Document& document_;
  Environment& environment_;
  Errors& errors_;
  const FittedNodes& fitted_;
  Graph graph_;
  std::vector<bool> sound_;  // false from a node's first fault on
  std::optional<std::size_t> source_;
};

}  // namespace

std::optional<std::size_t> GraphNode::record_output() const {
  for (std::size_t i = 0; i < outputs.size(); ++i)
    if (outputs[i].type.name == Record::kPortType) return i;
  return std::nullopt;
}

Graph check_graph(const Document& document, Environment& environment, Errors& errors,
                  const FittedNodes& fitted) {
  Errors own;
  Graph graph = Checker(document, environment, own, fitted).check();
  if (own.size() >= kMaxErrors)
    own.emplace_back(document.where, fmt::format("there may be more than these {} errors", own.size()));
  errors.insert(errors.end(), own.begin(), own.end());
  return graph;
}

}  // namespace oreflow::core
