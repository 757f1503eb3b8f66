#include <fmt/core.h>

#include "alarm_node.hpp"

namespace oreflow::alarms {
namespace {

struct Limit : AlarmNode {
  Param<std::string> column{this, "column", kRequired, "the number to watch", Scope::site};
  Param<std::optional<double>> high{this, "high", std::nullopt, "raises above this", Scope::site};
  Param<std::optional<double>> low{this, "low", std::nullopt, "raises below this", Scope::site};
  Param<double> hysteresis{
      this, "hysteresis", 0, {0, 1e12}, "how far inside the limit the value must come back", Scope::site};

  void prepare(Setup& setup) override {
    if (!*high && !*low) high.reject("give high, low or both");
    if (*high && *low && **low >= **high) low.reject("low must be below high");
    if (*high && *low && *hysteresis >= **high - **low)
      hysteresis.reject("the alarm could never clear: this must be less than high - low");
    position_ = watched(setup, column, ColumnKind::number);
    declare(setup, *column);
  }

  Record operator()(const Record& record, Context& context) {
    const std::optional<double> value = record[position_].number();
    const bool usable = value && context.verdict.quality != Quality::bad;
    return decide(usable ? judge(*value) : Finding::unknown, context, [&] {
      return fmt::format("{} is {:.6g}, {} {}", *column, *value, was_high_ ? "above" : "below",
                         was_high_ ? **high : **low);
    });
  }

 private:
  Finding judge(double value) {
    const bool is_high = *high && value > **high;
    if (is_high || (*low && value < **low)) {
      was_high_ = is_high;
      return Finding::abnormal;
    }
    const bool in_band = was_high_ ? value > **high - *hysteresis : *low && value < **low + *hysteresis;
    return in_band ? Finding::in_band : Finding::normal;
  }

  std::size_t position_ = 0;
  bool was_high_ = false;  // the limit last crossed
};

OREFLOW_NODE(
    Limit, "alarm.limit",
    "Raises an alarm while a number is too high or too low; its column, named after the node, is 1 then");

}  // namespace
}  // namespace oreflow::alarms
