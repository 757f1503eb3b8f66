// Ties a line's actuators to its lease: whoever has lost it, or has newly got it, only advises.
#include "service/attendant.hpp"

#include <algorithm>
#include <oreflow/lease.hpp>

#include "guard/controller_of.hpp"

namespace oreflow::core {
namespace {

constexpr const char* kAlarm = "/lease";

bool advises(const GraphNode& node) { return controller_of(node).status().state == ControlState::advising; }

class Standby : public Attendant {
 public:
  Standby(const RunningLine& running, std::vector<Lease*> leases)
      : graph_(running.line.graph()), alarms_(running.environment.alarms), leases_(std::move(leases)) {
    for (Lease* lease : leases_) lease->on_change([this] { disarm(); });
  }
  ~Standby() override {
    for (Lease* lease : leases_) lease->on_change(nullptr);
  }

  void on_row(const Row& /*row*/) override {
    const std::unique_lock lock(mutex_, std::try_to_lock);
    if (!lock) return;
    std::erase_if(disarmed_, [this](const GraphNode* node) {
      if (advises(*node)) return false;
      alarms_.clear(graph_.name, node->name + kAlarm);
      return true;
    });
  }

 private:
  void disarm() {
    const std::scoped_lock lock(mutex_);
    for (const GraphNode& node : graph_.nodes) {
      if (!node.is_actuator() || controller_of(node).settings().plant != Controller::Plant::real ||
          advises(node))
        continue;
      controller_of(node).disarm("a change of the lease");
      alarms_.raise(graph_.name, node.name + kAlarm, "control only advises: the lease was lost or is new");
      disarmed_.insert(&node);
    }
  }

  const Graph& graph_;
  AlarmBoard& alarms_;
  std::vector<Lease*> leases_;
  std::mutex mutex_;
  std::set<const GraphNode*> disarmed_;
};

bool is_of_family(const Setting& node, std::string_view prefix) {
  const Setting* type = node.find("type");
  return type != nullptr && type->text.starts_with(prefix);
}

// Otherwise both machines would write.
void check(const LineSpec& /*spec*/, const Document& document, Environment& /*environment*/) {
  const Setting& nodes = document.nodes;
  if (std::ranges::none_of(nodes.items, [](const Setting& node) { return is_of_family(node, "lease."); }))
    return;
  for (std::size_t i = 0; i < nodes.items.size(); ++i) {
    const Setting* column = nodes.items[i].find("lease");
    if (is_of_family(nodes.items[i], kActuatorPrefix) && (column == nullptr || column->text.empty()))
      throw SettingError(nodes.keys[i].where,
                         "'" + nodes.keys[i].text +
                             "' would write without the line's lease: add the lease's node "
                             "to its 'in:', and 'lease: lease_until_s'");
  }
}

std::unique_ptr<Attendant> make(const RunningLine& running) {
  std::vector<Lease*> leases;
  for (const GraphNode& node : running.line.graph().nodes)
    if (auto* lease = dynamic_cast<Lease*>(node.node.get())) leases.push_back(lease);
  return leases.empty() ? nullptr : std::make_unique<Standby>(running, std::move(leases));
}

const AttendantKind kStandby({.check = check, .make = make});

}  // namespace
}  // namespace oreflow::core
