#include "service/attendant.hpp"

#include "guard/asks.hpp"
#include "guard/controller_of.hpp"

namespace oreflow::core {
namespace {

using nlohmann::json;

json described(const GraphNode& node) {
  Controller& controller = controller_of(node);
  const Guard::Status status = controller.status();
  const auto or_null = [](const std::optional<double>& value) { return value ? json(*value) : json(); };
  json setpoints = json::array();
  for (std::size_t i = 0; i < status.applied.size(); ++i) {
    const Limits& limits = controller.settings().limits[i];
    setpoints.push_back({{"name", limits.name},
                         {"advised", or_null(status.advised[i])},
                         {"actual", or_null(status.applied[i])},
                         {"min", limits.min},
                         {"max", limits.max},
                         {"step", limits.step},
                         {"rate_per_s", limits.rate_per_s},
                         {"cumulative", limits.cumulative},
                         {"cumulative_s", limits.cumulative_s},
                         {"deadband", limits.deadband},
                         {"dwell_s", limits.dwell_s}});
  }
  return {{"node", node.name},
          {"type", node.type_name},
          {"simulated", controller.settings().plant == Controller::Plant::simulated},
          {"armed", status.state != ControlState::advising},
          {"healthy", status.healthy},
          {"state", name_of(status.state)},
          {"reason", status.reason},
          {"setpoints", setpoints}};
}

class ControlAttendant : public Attendant {
 public:
  explicit ControlAttendant(std::vector<const GraphNode*> actuators) : actuators_(std::move(actuators)) {}

  json answer(const json& request) override {
    const std::string ask = request.at("ask");
    if (ask != kAskControl) {
      const std::string who = request.value("who", "");
      if (who.empty()) throw std::runtime_error("the request does not say who makes it");
      const std::vector<const GraphNode*> nodes = chosen(request.value("node", ""));
      if (ask == kAskArm)
        arm(nodes, who);
      else
        for (const GraphNode* node : nodes) controller_of(*node).disarm(who);
    }
    json all = json::array();
    for (const GraphNode* node : actuators_) all.push_back(described(*node));
    return {{"actuators", all}};
  }

 private:
  std::vector<const GraphNode*> chosen(const std::string& name) const {
    if (name.empty()) return actuators_;
    std::vector<std::string> names;
    for (const GraphNode* node : actuators_) {
      if (node->name == name) return {node};
      names.push_back(node->name);
    }
    throw std::runtime_error("the line has no actuator '" + name + "'" + suggestion(name, names));
  }

  static void arm(const std::vector<const GraphNode*>& nodes, const std::string& who) {
    for (const GraphNode* node : nodes)
      if (const std::string obstacle = controller_of(*node).obstacle_to_arming(); !obstacle.empty())
        throw std::runtime_error("cannot arm " + node->name + ": " + obstacle);
    try {
      for (const GraphNode* node : nodes) controller_of(*node).arm(who);
    } catch (...) {
      for (const GraphNode* node : nodes) controller_of(*node).disarm(who);
      throw;
    }
  }

  std::vector<const GraphNode*> actuators_;
};

std::unique_ptr<Attendant> make(const RunningLine& running) {
  std::vector<const GraphNode*> actuators;
  for (const GraphNode& node : running.line.graph().nodes)
    if (node.is_actuator()) actuators.push_back(&node);
  return actuators.empty() ? nullptr : std::make_unique<ControlAttendant>(std::move(actuators));
}

const AttendantKind kControl({.asks = {kAskControl, kAskArm, kAskDisarm}, .make = make});

}  // namespace
}  // namespace oreflow::core
