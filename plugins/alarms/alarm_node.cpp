#include "alarm_node.hpp"

namespace oreflow::alarms {

void AlarmNode::declare(Setup& setup, std::string name) {
  name_ = std::move(name);
  state_ = setup.add_column({setup.node_name, "1 while the alarm is raised, else 0"});
  latch_.emplace(*on_delay_s, *off_delay_s);
}

std::size_t AlarmNode::watched(const Setup& setup, const Param<std::string>& column, ColumnKind kind) {
  const std::size_t position = setup.input_column(*column, column);
  if (const ColumnKind found = setup.input_columns[position].kind; found != kind)
    column.reject("'" + *column + "' is a " + std::string(name_of(found)) +
                  " column, and this alarm needs a " + std::string(name_of(kind)));
  return position;
}

Record AlarmNode::decide(Finding finding, const Context& context, const std::function<std::string()>& cause) {
  if (!context.sample.time_s && context.verdict.quality != Quality::bad && *on_delay_s + *off_delay_s > 0)
    throw std::runtime_error("a delay needs times: give the source an fps, or set both delays to 0");
  known_ |= finding != Finding::unknown;
  if (latch_->update(finding, context.sample.time_s)) {
    if (latch_->raised())
      host().raise_alarm(name_, message->empty() ? cause() : *message + " (" + cause() + ")");
    else
      host().clear_alarm(name_);
  }
  return known_ ? Record{{state_, latch_->raised()}} : Record();
}

}  // namespace oreflow::alarms
