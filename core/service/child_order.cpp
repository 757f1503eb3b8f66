#include "service/child_order.hpp"

#include <nlohmann/json.hpp>

namespace oreflow {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Location, file, line, column)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Setting, kind, text, items, keys, where)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Setup::Claim, path, where)

namespace core {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Override, line, key, value)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Document, name, where, params, nodes, learn, fixed)
// Not own_process: in the child it is an ordinary line.
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(LineSpec, name, graph, overrides, model, kept, options, in_plant_file,
                                   stuck_after_s)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Draft, spec, document, may_lack_learner)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ChildOrder, job, draft, threads, state, folder, earlier_failure)

using Json = nlohmann::json;

Json order_json(const ChildOrder& order) { return order; }
ChildOrder order_from(const Json& json) { return json.get<ChildOrder>(); }

Json outline_json(const Graph& graph, const Errors& errors) {
  Json outline{{"name", graph.name}, {"nodes", Json::array()}, {"errors", Json::array()}};
  for (const GraphNode& node : graph.nodes)
    outline["nodes"].push_back({{"name", node.name},
                                {"type", node.type_name},
                                {"claims", node.setup.claims},
                                {"traits", node.setup.traits}});
  for (const SettingError& error : errors)
    outline["errors"].push_back({{"where", error.where}, {"what", error.what()}});
  return outline;
}

Graph outline_from(const Json& json, Errors& errors) {
  Graph graph{.name = json.at("name")};
  for (const Json& entry : json.at("nodes")) {
    GraphNode& node = graph.nodes.emplace_back();
    entry.at("name").get_to(node.name);
    entry.at("type").get_to(node.type_name);
    entry.at("claims").get_to(node.setup.claims);
    entry.at("traits").get_to(node.setup.traits);
  }
  for (const Json& error : json.at("errors"))
    errors.emplace_back(error.at("where").get<Location>(), error.at("what").get<std::string>());
  return graph;
}

}  // namespace core
}  // namespace oreflow
