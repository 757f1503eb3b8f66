#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <oreflow/errors.hpp>
#include <oreflow/node.hpp>

#include "progressive_search.hpp"

namespace oreflow::shaking_table {
namespace {

using Phase = ProgressiveSearch::Phase;
using Point = ProgressiveSearch::Point;

// Averages the values that come once the plant has settled.
class SettledMean {
 public:
  SettledMean() = default;
  SettledMean(double settled_s, double average_s) : settled_s_(settled_s), average_s_(average_s) {}

  // Gives a mean each time that the values span `average_s`.
  std::optional<double> add(double time_s, double value) {
    if (time_s < settled_s_) return std::nullopt;
    if (count_ == 0) {
      first_s_ = time_s;
      sum_ = 0;
    }
    sum_ += value;
    ++count_;
    if (time_s - first_s_ < average_s_) return std::nullopt;
    return sum_ / std::exchange(count_, 0);
  }

 private:
  double settled_s_ = 0;
  double average_s_ = 0;
  double first_s_ = 0;
  double sum_ = 0;
  int count_ = 0;
};

struct Progressive : Node {
  Param<std::string> maximize{this, "maximize", "estimate", "the column to raise", Scope::site};
  Param<double> target{this, "target", kRequired, "what the true value should reach", Scope::site};
  Param<double> margin{
      this, "margin", 0, {0, 1e9}, "aim this much higher, to allow for the model's error", Scope::site};
  Param<Setting> steps{this, "steps", kRequired, "setpoint: the size of its move", Scope::site};
  Param<double> least_gain{this,       "least_gain", 1, {0, 1e9}, "a move that gains less is taken back",
                           Scope::site};
  Param<double> resume{this,
                       "resume",
                       3,
                       {0, 1e9},
                       "search again this far below target plus margin, or this far from where it stalled",
                       Scope::site};
  Param<double> settle_s{this, "settle_s", 15, {0, 1e6}, "wait this long after a move", Scope::site};
  Param<double> average_s{this,       "average_s", 6, {0, 1e6}, "then average the good samples of this long",
                          Scope::site};
  Param<double> patience_s{this,
                           "patience_s",
                           60,
                           {0, 1e6},
                           "give up a move that the armed actuator has not made by then; more than its dwell",
                           Scope::site};

  Column state{this, "search_state", "measuring, moving, reached, or stalled below the target",
               ColumnKind::text};
  Column settled{this, "search_value", "the latest settled mean of the column"};

  void prepare(Setup& setup) override {
    value_column_ = setup.input_column(*maximize, maximize);
    input_columns_ = setup.input_columns;
    if (steps->keys.empty()) steps.reject("name each setpoint with its step, such as {water: 5, slope: 0.5}");
    sizes_.resize(steps->keys.size());
    for (std::size_t i = 0; i < sizes_.size(); ++i) {
      read(steps->items[i], sizes_[i]);
      if (sizes_[i] <= 0) throw SettingError(steps->items[i].where, "a step must be above 0");
      wish_columns_.push_back(setup.add_column({steps->keys[i].text, "the wish; empty while there is none"}));
    }
  }

  void prepare_feedback(const Columns& columns) override {
    const Setup fed{.input_columns = columns};
    for (const Setting& name : steps->keys)
      applied_columns_.push_back(fed.input_column(name.text + "_applied", steps));
    control_column_ = fed.input_column("control_state", steps);
  }

  void start() override {
    if (applied_columns_.empty()) throw Fatal("it needs its actuator under 'feedback:'");
  }

  void reset() override {
    search_.emplace(ProgressiveSearch::Options{sizes_, *target + *margin, *least_gain, *resume});
    applied_.clear();
    value_.reset();
  }

  Record operator()(const Record& record, Feedback<Record> actuator, Context& context) {
    const std::optional<double> time_s = context.sample.time_s;
    if (!time_s || !actuator || !follow(*actuator, *time_s)) return {};
    const std::optional<double> value = record[value_column_].number();
    if (value && context.verdict.quality == Quality::good && !awaits_move(*time_s))
      if (const auto mean = mean_.add(*time_s, *value)) decide(*mean, record, *time_s);

    Record wishes{{state, state_name()}, {settled, value_}};
    for (std::size_t i = 0; i < search_->wish().size(); ++i)
      if (!is_near(search_->wish()[i], applied_[i], i)) wishes.set(wish_columns_[i], search_->wish()[i]);
    return wishes;
  }

 private:
  bool is_near(double a, double b, std::size_t setpoint) const {
    constexpr double kShareOfStep = 0.1;
    return std::abs(a - b) <= kShareOfStep * sizes_[setpoint];
  }

  bool is_on_the_way(double value, std::size_t setpoint) const {
    if (search_->wish().empty()) return false;
    const auto [low, high] = std::minmax(applied_[setpoint], search_->wish()[setpoint]);
    return is_near(value, std::clamp(value, low, high), setpoint);
  }

  bool wants_move() const {
    for (std::size_t i = 0; i < search_->wish().size(); ++i)
      if (!is_near(search_->wish()[i], applied_[i], i)) return true;
    return false;
  }

  bool awaits_move(double time_s) const {
    return wants_move() && (control_ != "armed" || time_s - waiting_since_s_ < *patience_s);
  }

  // Takes in what the actuator did. False while a read-back is unknown.
  bool follow(const Record& actuator, double time_s) {
    const std::string* said = actuator[control_column_].text();
    if (said != nullptr && *said != control_) {
      // What was measured before the arming, a stop of the feed or a long hold no longer holds.
      const bool brief =
          control_ == "armed" || (control_ == "holding" && time_s - control_since_s_ < *settle_s);
      if (!brief) applied_.clear();
      control_ = *said;
      control_since_s_ = time_s;
    }
    if (control_ != "armed") waiting_since_s_ = time_s;

    Point now;
    for (const std::size_t column : applied_columns_)
      if (const auto value = actuator[column].number()) now.push_back(*value);
    if (now.size() < sizes_.size()) {
      applied_.clear();
      return false;
    }
    bool moved = applied_.empty();
    bool by_another = applied_.empty();
    for (std::size_t i = 0; i < applied_.size(); ++i) {
      if (is_near(now[i], applied_[i], i)) continue;
      moved = true;
      by_another |= !is_on_the_way(now[i], i);
    }
    if (by_another) search_->restart();
    if (moved) {
      applied_ = now;
      waiting_since_s_ = time_s;
      mean_ = {time_s + *settle_s, *average_s};
    }
    return true;
  }

  void decide(double mean, const Record& record, double time_s) {
    const Phase before = search_->phase();
    search_->observe(applied_, mean);
    value_ = mean;
    waiting_since_s_ = time_s;
    const Phase phase = search_->phase();
    if (phase == Phase::starting) mean_ = {time_s + *settle_s, *average_s};
    if (phase == Phase::stalled && mean < *target)
      host().raise_alarm("target",
                         fmt::format("no move raises {} from {:.4g} to {}", *maximize, mean, *target));
    else if (mean >= *target)
      host().clear_alarm("target");
    if (phase != before && (phase == Phase::reached || phase == Phase::stalled)) report(record);
  }

  void report(const Record& record) const {
    std::string text = state_name() + " at";
    for (std::size_t i = 0; i < applied_.size(); ++i)
      text += fmt::format("{} {} {:.4g}", i == 0 ? "" : ",", steps->keys[i].text, applied_[i]);
    for (std::size_t i = 0; i < input_columns_.size(); ++i)
      if (const auto value = i == value_column_ ? value_ : record[i].number())
        text += fmt::format("; {} {:.4g}", input_columns_[i].name, *value);
    host().log(LogLevel::info, text);
  }

  std::string state_name() const {
    if (search_->phase() == Phase::reached) return "reached";
    if (search_->phase() == Phase::stalled) return value_ >= *target ? "reached" : "stalled";
    return wants_move() ? "moving" : "measuring";
  }

  Columns input_columns_;
  std::size_t value_column_ = 0;
  std::size_t control_column_ = 0;
  std::vector<std::size_t> wish_columns_;
  std::vector<std::size_t> applied_columns_;
  Point sizes_;

  std::optional<ProgressiveSearch> search_;
  SettledMean mean_;
  std::optional<double> value_;
  Point applied_;
  std::string control_;
  double control_since_s_ = 0;
  double waiting_since_s_ = 0;
};

OREFLOW_NODE(
    Progressive, "optimize.progressive",
    "Steps one setpoint at a time, waits, and keeps the move if a column rose, until it reaches a target");

}  // namespace
}  // namespace oreflow::shaking_table
