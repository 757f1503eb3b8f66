// An actuator plugin is only a driver: it reads and writes. The program puts the guard round it, and graphs
// know the two together as one node. See docs/control.md.
#pragma once

#include <oreflow/node.hpp>

namespace oreflow {

inline constexpr const char* kActuatorInterface = "oreflow.actuator/1";

// Of Node, a driver uses only Param members and host(). Its calls never overlap.
class Actuator : public Node {
 public:
  // One entry of the node's `setpoints:`.
  struct Setpoint {
    std::string name;
    double min = 0;
    double max = 0;
    Setting address;  // a map of those of `address_keys` that the entry has
  };

  // The values that can be written exactly: origin + n × spacing. A spacing of 0 means all.
  struct Grid {
    double origin = 0;
    double spacing = 0;
  };

  struct Description {
    // It moves nothing but a simulator in this process. The guard then starts armed, and calls the driver
    // for each sample of origin `simulated`, in order and on the sample's time.
    bool simulated = false;
    std::vector<Grid> grids;  // by setpoint; may be left empty
    // A name for each register that it writes, the same in every graph. Two writers are refused.
    std::vector<std::string> registers;
  };

  struct Reading {
    std::vector<std::optional<double>> values;  // by setpoint: what the plant is using
    bool permitted = true;                      // false suspends control: the feed has stopped, say
    std::optional<bool> enabled;                // the plant's enable bit, if it has one
  };

  // From `write`: the plant answered, and said no.
  struct Refused : std::runtime_error {
    using std::runtime_error::runtime_error;
  };

  // What a setpoint's entry may hold besides the guard's limits.
  virtual std::vector<std::string> address_keys() const { return {}; }
  // While the graph is checked: it opens nothing. Throws SettingError.
  virtual Description configure(const std::vector<Setpoint>& setpoints) = 0;

  // These three throw where the plant cannot be reached, within a time-out. Only `read` may connect, and
  // nothing is ever repeated or queued.
  virtual Reading read() = 0;
  virtual void write(std::size_t setpoint, double value) = 0;
  // After each `read`: for the plant's watchdog, and its "control healthy" register.
  virtual void show_life(bool /*healthy*/) {}

  // A simulated driver hears of each sample before that sample's `read` and `write`.
  virtual void reach(const Sample& /*sample*/) {}
  // After the last call.
  virtual void close() {}
};

namespace detail {

// What a driver's plugin exports. The program fills in `guard`, so `create` never gives a bare driver.
struct ActuatorType {
  std::unique_ptr<Node> (*create)() = nullptr;
  std::unique_ptr<Node> (*guard)(std::unique_ptr<Actuator>) = nullptr;
};

template <class Driver>
void* actuator_type() {
  static ActuatorType type{
      [] { return static_cast<ActuatorType*>(actuator_type<Driver>())->guard(std::make_unique<Driver>()); }};
  return &type;
}

}  // namespace detail
}  // namespace oreflow

// The name starts with "actuator.".
#define OREFLOW_ACTUATOR(Driver, name, help) \
  OREFLOW_EXPORT(name, ::oreflow::kActuatorInterface, help, ::oreflow::detail::actuator_type<Driver>)
