#pragma once

#include <algorithm>
#include <oreflow/node.hpp>

namespace oreflow::controllers {

// What an optimizer hears from the actuator in its `feedback:`.
class ActuatorFeedback {
 public:
  void find(const Columns& columns, const std::vector<std::string>& setpoints, const ParamBase& named_by) {
    const auto position = [&](const std::string& name) -> std::size_t {
      const auto found = std::ranges::find(columns, name, &ColumnInfo::name);
      if (found == columns.end())
        named_by.reject("the node in 'feedback:' has no column '" + name + "'" +
                        suggestion(name, names_of(columns)));
      return found - columns.begin();
    };
    state_ = position("control_state");
    for (const std::string& name : setpoints) applied_.push_back(position(name + "_applied"));
  }

  void require() const {
    if (state_ == Record::kAbsent) throw std::runtime_error("name its actuator in 'feedback:'");
  }

  std::optional<double> applied(Feedback<Record> feedback, std::size_t setpoint) const {
    return feedback ? (*feedback)[applied_[setpoint]].number() : std::nullopt;
  }

  bool is_armed(Feedback<Record> feedback) const {
    return feedback && (*feedback)[state_] == Cell(std::string("armed"));
  }

 private:
  std::size_t state_ = Record::kAbsent;
  std::vector<std::size_t> applied_;
};

// Whether to act on the sample. Where a value or the time is missing it is flagged, so that the guard holds.
inline bool is_usable(const Cell& value, const std::string& name, Context& context) {
  if (context.verdict.quality != Quality::good) return false;
  if (value.empty()) context.flag(Quality::uncertain, "no value of " + name);
  if (!context.sample.time_s) context.flag(Quality::uncertain, "control needs capture times");
  return context.verdict.quality == Quality::good;
}

}  // namespace oreflow::controllers
