#pragma once

#include <oreflow/node.hpp>

#include "latch.hpp"

namespace oreflow::alarms {

// What alarms share. Each gives one column, named after the node. An alarm outlasts the end of a clip.
class AlarmNode : public Node {
 public:
  static constexpr bool kSeesFailures = true;

  Param<double> on_delay_s{
      this, "on_delay_s", 5, {0, 1e6}, "how long the condition must hold, in capture time", Scope::site};
  Param<double> off_delay_s{
      this, "off_delay_s", 5, {0, 1e6}, "how long it must be over before the alarm clears", Scope::site};
  Param<std::string> message{this, "message", "", "what the operator reads, before the cause", Scope::site};

 protected:
  void declare(Setup& setup, std::string name);
  // Of a column that has to be of that kind.
  static std::size_t watched(const Setup& setup, const Param<std::string>& column, ColumnKind kind);
  Record decide(Finding finding, const Context& context, const std::function<std::string()>& cause);

 private:
  std::string name_;
  std::size_t state_ = 0;
  std::optional<Latch> latch_;
  bool known_ = false;
};

}  // namespace oreflow::alarms
