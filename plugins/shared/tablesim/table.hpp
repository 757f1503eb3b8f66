#pragma once

#include <deque>
#include <optional>

#include "tablesim/separation.hpp"

namespace oreflow::tablesim {

// How a table is at one moment.
struct Moment {
  Settings settings;  // as last commanded
  BeltShape shape;
  double efficiency_pct;
  assay::Grades grades;
};
Moment steady_moment(const Condition& condition);

// A table in time. The belt follows a command after a dead time, and it and the feed with a first-order
// lag. The state at a given time does not depend on the steps taken to reach it.
class Table {
 public:
  static constexpr double kDeadTimeS = 3;
  static constexpr double kLagS = 3;

  // `drift` is how far the feed wanders, in times the usual.
  Table(const Condition& start, std::uint64_t seed, double drift = 1);

  // Takes effect from the present time. Values beyond a drive's range stop at its end.
  void command(Settings settings);
  void change_feed(const Feed& feed) { feed_ = feed; }
  void advance_to(double time_s);

  const Settings& commanded() const { return commanded_; }
  Moment moment() const;

 private:
  struct Command {
    double arrives_s;
    Settings settings;
  };
  void settle_until(double time_s);

  std::uint64_t seed_;
  double drift_;
  Feed feed_;
  double time_s_ = 0;
  Settings commanded_;
  std::deque<Command> under_way_;
  Settings arrived_;
  Condition felt_;  // by the belt
};

}  // namespace oreflow::tablesim
