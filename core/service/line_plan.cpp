#include "service/line_plan.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <oreflow/errors.hpp>

#include "learning/files.hpp"
#include "learning/serving.hpp"
#include "service/attendant.hpp"
#include "service/remote_line.hpp"

namespace oreflow::core {

Graph make_graph(const LinePlan& plan, Environment& environment, Errors& errors) {
  if (!plan.model) return check_graph(plan.document, environment, errors);
  try {
    return serving_graph(*plan.model, plan.document, environment, errors);
  } catch (const GraphErrors& thrown) {
    errors.insert(errors.end(), thrown.errors.begin(), thrown.errors.end());
  } catch (const SettingError& error) {
    errors.push_back(error);
  }
  return {};
}

Graph LineChecker::check_here(LinePlan& plan, bool may_lack_learner, Errors& errors) {
  LineSpec& spec = plan.spec;
  Graph graph = check_graph(plan.document, environment_, errors);
  for (const AttendantKind::Description& kind : AttendantKind::all())
    if (kind.check != nullptr && errors.empty())
      collecting(errors, [&] { kind.check(spec, plan.document, environment_); });
  if (!errors.empty()) return graph;

  const auto learner = std::ranges::find_if(graph.nodes, &GraphNode::trainable);
  if (learner == graph.nodes.end()) {
    if (!spec.model.empty() && !may_lack_learner)
      errors.emplace_back(plan.document.where,
                          fmt::format("line '{}' has a model, but no trainable node", spec.name));
    spec.model.clear();
  } else if (!spec.model.empty()) {
    if (!models_.contains(spec.model))
      models_.emplace(spec.model, std::make_shared<const Model>(load_model(spec.model)));
    plan.model = models_.at(spec.model);
    return make_graph(plan, environment_, errors);
  } else if (to_run_) {
    errors.emplace_back(
        learner->where,
        fmt::format("'{}' must be trained: make a model with `oreflow train`, and give it with {}",
                    learner->name, spec.in_plant_file ? "'model:'" : "--model"));
  } else {
    Plan(plan.document, environment_, errors);
  }
  return graph;
}

std::string LineChecker::fingerprint_of(const LinePlan& plan) {
  const LineSpec& spec = plan.spec;
  std::string all =
      fmt::format("{}\n{}\n{}\n{} {}", plan.document.nodes.flow_text(), plan.document.learn.flow_text(),
                  spec.options.flow_text(), spec.own_process, spec.stuck_after_s);
  std::vector<std::string> models{spec.model};
  for (const AttendantKind::Description& kind : AttendantKind::all())
    if (kind.model_folder != nullptr) models.push_back(kind.model_folder(spec));
  for (const std::string& folder : models) {
    if (!folder.empty() && !digests_.contains(folder)) digests_[folder] = content_digest(folder);
    all += fmt::format("\n{} {}", folder, digests_[folder]);
  }
  return digest(all);
}

CheckedLine LineChecker::check(const Draft& draft, Errors& errors) {
  Errors own = draft.errors;
  auto plan = std::make_shared<LinePlan>(LinePlan{draft.spec, draft.document});
  CheckedLine line{plan, {.name = draft.spec.name}};
  try {
    if (!draft.document.where.file.empty() && (own.empty() || !draft.spec.own_process))
      line.graph = draft.spec.own_process ? check_in_child(*plan, to_run_, own)
                                          : check_here(*plan, draft.may_lack_learner, own);
    if (own.empty() && draft.spec.kept) plan->fingerprint = fingerprint_of(*plan);
  } catch (...) {
    // Among many lines, one model that does not open is a fault of that line.
    if (!draft.spec.in_plant_file) throw;
    own.emplace_back(draft.document.where, fmt::format("line '{}': {}", draft.spec.name, current_error()));
  }
  errors.insert(errors.end(), own.begin(), own.end());
  return line;
}

CheckedLine LineChecker::check_again(const std::shared_ptr<const LinePlan>& plan, Errors& errors) {
  return {plan, plan->spec.own_process ? check_in_child(*plan, true, errors)
                                       : make_graph(*plan, environment_, errors)};
}

void LineChecker::check_together(std::vector<CheckedLine>& lines, bool together, Errors& errors) {
  std::set<std::string> apart;
  for (const CheckedLine& line : lines)
    if (line.plan->spec.own_process) apart.insert(line.plan->spec.name);
  std::vector<Graph> graphs;
  for (CheckedLine& line : lines) {
    for (const GraphNode& node : line.graph.nodes)
      for (const Subscription& subscription : node.setup.subscriptions)
        if (apart.contains(subscription.line))
          errors.emplace_back(
              node.where,
              fmt::format("line '{}' has its own process, so it cannot be followed: join the two over MQTT",
                          subscription.line));
    graphs.push_back(std::move(line.graph));
  }
  Plant plant = join_lines(std::move(graphs), together, environment_, errors);
  for (std::size_t i = 0; i < lines.size(); ++i) lines[i].graph = std::move(plant.lines[i]);
}

std::string errors_text(const Errors& errors) {
  std::string text;
  for (const SettingError& error : errors)
    text += fmt::format("{}{}: {}", text.empty() ? "" : "\n", error.where.text(), error.what());
  return text;
}

}  // namespace oreflow::core
