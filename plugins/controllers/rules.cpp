#include <deque>
#include <map>

#include "actuator_feedback.hpp"

namespace oreflow::controllers {
namespace {

struct Rules : Node {
  Param<Setting> rules{this, "rules", kRequired, "STATE: {SETPOINT: step}; each setpoint gets a column",
                       Scope::site};
  Param<std::string> by{this, "by", "class", "the column that names the state", Scope::site};
  Param<double> observe_s{this,       "observe_s", 60, {0, 86'400}, "time over which a state must prevail",
                          Scope::site};
  Param<double> agreement{
      this, "agreement", 0.8, {0.51, 1}, "share of that time's samples that must show it", Scope::site};
  Param<double> settle_s{
      this,       "settle_s", 600, {0, 1e6}, "after any setpoint has moved, time before it observes again",
      Scope::site};

  void prepare(Setup& setup) override {
    by_ = setup.input_column(*by, by);
    if (setup.input_columns[by_].kind != ColumnKind::text) by.reject("'" + *by + "' is not a text column");
    for (std::size_t i = 0; i < rules->keys.size(); ++i) {
      Setting rule;
      read(rules->items[i], rule);
      for (std::size_t j = 0; j < rule.keys.size(); ++j) {
        const std::string& name = rule.keys[j].text;
        const std::size_t setpoint = std::ranges::find(setpoints_, name) - setpoints_.begin();
        if (setpoint == setpoints_.size()) setpoints_.push_back(name);
        read(rule.items[j], steps_[{rules->keys[i].text, setpoint}]);
      }
    }
    if (setpoints_.empty()) rules.reject("no rule moves a setpoint");
    for (const std::string& name : setpoints_) setup.add_column({name, "the wish for the setpoint"});
    applied_.resize(setpoints_.size());
  }
  void prepare_feedback(const Columns& columns) override { actuator_.find(columns, setpoints_, rules); }
  void start() override { actuator_.require(); }
  // The wait after a move goes on: a camera that reconnects is no reason to dose again.
  void reset() override { forget(); }

  Record operator()(const Record& record, Feedback<Record> feedback, Context& context) {
    const bool usable = is_usable(record[by_], *by, context);
    if (!context.sample.time_s) return {};
    const double now_s = *context.sample.time_s;
    const bool known = follow_setpoints(feedback, now_s);
    if (moved_s_ && now_s >= *moved_s_ && now_s - *moved_s_ < *settle_s) return {};
    const std::string state = usable ? *record[by_].text() : "";
    if (!prevails(state, now_s) || !usable || !known) return {};

    Record wishes;
    for (std::size_t i = 0; i < setpoints_.size(); ++i) {
      const auto step = steps_.find({state, i});
      wishes.set(i, *applied_[i] + (step != steps_.end() ? step->second : 0));
    }
    return wishes;
  }

 private:
  void forget() {
    seen_.clear();
    counts_.clear();
    observed_since_s_.reset();
  }

  // False where one is unknown. A wish is repeated until the plant has moved, whoever moved it.
  bool follow_setpoints(Feedback<Record> feedback, double now_s) {
    bool known = true;
    for (std::size_t i = 0; i < setpoints_.size(); ++i) {
      const std::optional<double> value = actuator_.applied(feedback, i);
      known = known && value;
      if (!value) continue;
      if (std::exchange(applied_[i], value).value_or(*value) == *value) continue;
      moved_s_ = now_s;
      forget();
    }
    return known;
  }

  bool prevails(const std::string& state, double now_s) {
    if (!observed_since_s_) observed_since_s_ = now_s;
    std::size_t& count = counts_[state];
    ++count;
    seen_.emplace_back(now_s, &count);
    for (; seen_.front().first < now_s - *observe_s; seen_.pop_front()) --*seen_.front().second;
    return now_s - *observed_since_s_ >= *observe_s &&
           static_cast<double>(count) >= *agreement * static_cast<double>(seen_.size());
  }

  std::size_t by_ = 0;
  std::vector<std::string> setpoints_;
  std::map<std::pair<std::string, std::size_t>, double> steps_;  // by state and setpoint
  ActuatorFeedback actuator_;

  std::vector<std::optional<double>> applied_;
  std::optional<double> moved_s_;
  std::optional<double> observed_since_s_;
  std::map<std::string, std::size_t> counts_;
  std::deque<std::pair<double, std::size_t*>> seen_;  // each sample's time, and its state's count
};

OREFLOW_NODE(Rules, "optimize.rules", "Steps setpoints by a table of states, and waits for the effect");

}  // namespace
}  // namespace oreflow::controllers
