#pragma once

#include <list>

#include "guard/controller.hpp"

namespace oreflow::core {

// What a graph gets for `actuator.X`: the driver, behind its guard.
class GuardedNode : public Node {
 public:
  static constexpr std::size_t kMaxSetpoints = 64;

  explicit GuardedNode(std::unique_ptr<Actuator> driver);

  void prepare(Setup& setup) override;
  void start() override;
  void finish(bool succeeded) override;
  // `arrived` is for GraphNode::is_actuator to explain.
  Record operator()(const Layers& arrived, const Record& wishes, Context& context);

  // From `start` on.
  Controller& controller() { return *controller_; }

 private:
  // Shows one of the driver's parameters as the node's own.
  struct DriverParam : ParamBase {
    using ParamBase::ParamBase;
    void store(const Setting& /*setting*/) override {}
  };
  struct Positions {
    std::size_t wish;
    std::size_t advised;
    std::size_t applied;
  };

  Actuator::Setpoint add_setpoint(const Setting& name, const Setting& entry, Setup& setup);
  void configure_driver(const std::vector<Actuator::Setpoint>& setpoints, Setup& setup);
  void judge_sample(const Sample& sample, Guard::Offer& offer) const;

  Param<Setting> setpoints_;
  Param<double> max_age_s_{this,       "max_age_s", 5, {0.05, 3600}, "a sample older than this is stale",
                           Scope::site};
  Param<std::optional<double>> max_quiet_s_{
      this,       "max_quiet_s", std::nullopt, {0.05, 1e6}, "this long without a wish counts as a hold",
      Scope::site};
  Param<double> long_hold_s_{this,
                             "long_hold_s",
                             60,
                             {0, 86'400},
                             "a hold this long raises an alarm, and control is not healthy",
                             Scope::site};
  Param<double> confirm_s_{this,       "confirm_s", 2, {0, 3600}, "time for a write to show in its read-back",
                           Scope::site};
  Param<double> poll_s_{this,       "poll_s", 0.25, {0.02, 10}, "time between readings of a real plant",
                        Scope::site};
  Param<std::string> lease_{this, "lease", "",
                            "input column with the Unix time until which this node may write", Scope::site};

  Column state_{this, "control_state", "advising, armed, holding or suspended", ColumnKind::text};
  Column reason_{this, "control_reason", "why, or the limit that the latest wish met", ColumnKind::text};

  std::unique_ptr<Actuator> driver_;
  std::list<DriverParam> driver_params_;
  std::vector<Positions> positions_;
  std::optional<std::size_t> lease_column_;
  Controller::Settings settings_;
  std::optional<Controller> controller_;
};

}  // namespace oreflow::core
