// How far one setpoint may move.
#pragma once

#include <cmath>
#include <deque>
#include <oreflow/actuator.hpp>

namespace oreflow::core {

struct Limits {
  std::string name;
  double min = 0;
  double max = 0;
  double step = 0;
  double rate_per_s = 0;
  double cumulative = 0;  // of the sizes of all moves within cumulative_s
  double cumulative_s = 0;
  double deadband = 0;
  double dwell_s = 0;
  double tolerance = 0;
  Actuator::Grid grid;

  bool agree(double one, double other) const;
  bool contain(double value) const;
};

extern const std::vector<std::string> kLimitKeys;
// From one entry of `setpoints:`, whose other keys it ignores. Throws SettingError.
Limits read_limits(const Setting& name, const Setting& entry);

// The recent moves of one setpoint. Times never fall.
class Moves {
 public:
  void add(double time_s, double size);
  void forget_before(double time_s);
  double total() const { return recent_.empty() ? 0 : sum_ - recent_.front().sum_before; }
  double last_s() const { return last_s_; }

 private:
  struct Move {
    double time_s;
    double sum_before;
  };
  std::deque<Move> recent_;
  double sum_ = 0;
  double last_s_ = -HUGE_VAL;
};

inline constexpr std::string_view kCumulativeLimit = "cumulative limit";

struct Allowance {
  std::optional<double> value;  // empty where nothing is to be written
  std::string_view limit;       // what stood in the way of the wish, if anything
};

// As far toward the wish as every limit allows, on the grid.
Allowance allow(const Limits& limits, const Moves& moves, double present, double wish, double now_s);

}  // namespace oreflow::core
