#include <cmath>

#include "actuator_feedback.hpp"

namespace oreflow::controllers {
namespace {

// PI with external reset (Shinskey): wish = gain × error + the applied value, lagged by integral_s. While
// wishes are applied that is the usual integral. When they are not, there is nothing to wind up.
struct Pi : Node {
  Param<std::string> measure{this, "measure", kRequired, "the column to hold", Scope::site};
  Param<double> target{this, "target", kRequired, "the value to hold it at", Scope::site};
  Param<std::string> setpoint{this, "setpoint", kRequired,
                              "the actuator's setpoint, and the column for the wish", Scope::site};
  Param<double> gain{this, "gain", kRequired, "setpoint per unit of error; negative where more gives less",
                     Scope::site};
  Param<double> integral_s{
      this, "integral_s", kRequired, {1e-3, 1e9}, "integral time: about the plant's lag", Scope::site};
  Column error{this, "control_error", "target minus measure"};

  void prepare(Setup& setup) override {
    measure_ = setup.input_column(*measure, measure);
    if (setup.input_columns[measure_].kind != ColumnKind::number) measure.reject("expected a number column");
    if (*gain == 0) gain.reject("it cannot be 0");
    wish_ = setup.add_column({*setpoint, "the wish for the setpoint"});
  }
  void prepare_feedback(const Columns& columns) override { actuator_.find(columns, {*setpoint}, setpoint); }
  void start() override { actuator_.require(); }
  void reset() override { lagged_.reset(); }

  Record operator()(const Record& record, Feedback<Record> feedback, Context& context) {
    const std::optional<double> before = std::exchange(lagged_, std::nullopt);
    if (!is_usable(record[measure_], *measure, context)) return {};
    const double deviation = *target - *record[measure_].number();
    const std::optional<double> applied = actuator_.applied(feedback, 0);
    if (!applied) return {{error, deviation}};

    const double time_s = *context.sample.time_s;
    const double elapsed_s = std::max(0.0, time_s - std::exchange(time_s_, time_s));
    lagged_ = before && actuator_.is_armed(feedback)
                  ? std::lerp(*applied, *before, std::exp(-elapsed_s / *integral_s))
                  : *applied;
    return {{error, deviation}, {wish_, *lagged_ + *gain * deviation}};
  }

 private:
  std::size_t measure_ = 0;
  std::size_t wish_ = 0;
  ActuatorFeedback actuator_;
  std::optional<double> lagged_;
  double time_s_ = 0;
};

OREFLOW_NODE(Pi, "optimize.pi", "Holds a measurement at its target with one setpoint, by PI control");

}  // namespace
}  // namespace oreflow::controllers
