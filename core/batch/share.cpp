#include "batch/share.hpp"

#include <algorithm>

#include "learning/files.hpp"
#include "learning/model.hpp"

namespace oreflow::batch {

core::Graph Share::graph(core::Environment& environment) const {
  core::Errors errors;
  core::Graph whole = core::make_graph(plan, environment, errors);
  core::throw_if_any(errors);
  return workers_part(std::move(whole));
}

std::vector<Share> shares_of(const core::CheckedLine& line, core::Environment& environment) {
  const core::GraphNode& source = line.graph.nodes[0];
  if (divisible_source(line.graph) == nullptr || !for_workers(line.graph)[0])
    throw core::GraphErrors(
        {{source.where, "a worker needs a source of pictures and videos: source.frames"}});
  // Any path will do. A job's own input is never read as a URI.
  core::LinePlan plan = *line.plan;
  core::set_node_param({.key = source.name + ".uri", .value = Setting::scalar("archive")}, plan.document);

  std::vector<Share> shares;
  const bool learns = std::ranges::any_of(line.graph.nodes, &core::GraphNode::trainable);
  if (!learns || plan.model) shares.push_back({plan});
  if (learns) {
    core::Errors no_way_to_train;
    const core::Plan ways(plan.document, environment, no_way_to_train);
    Names seen;
    for (const core::Candidate& way : ways.candidates) {
      core::Document part = core::part_of(way.document, way.graph, way.measuring);
      if (no_way_to_train.empty() && seen.insert(part.nodes.flow_text()).second)
        shares.push_back({{plan.spec, std::move(part)}});
    }
    if (shares.empty()) core::throw_if_any(no_way_to_train);
  }
  const Recipe installed = installed_recipe(environment.registry);
  for (Share& share : shares)
    share.recipe =
        recipe_of(share.graph(environment), share.plan.model ? share.plan.model->id : "", installed);
  return shares;
}

void aim_at(const core::Graph& graph, const std::string& input, const Order& order) {
  if (core::digest(divisible_source(graph)->read_only(input, order.name).content) != order.content)
    throw std::runtime_error("in " + input + ", the files of " + order.name +
                             " have other names or sizes than the job's");
}

}  // namespace oreflow::batch
