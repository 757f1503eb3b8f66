#pragma once

#include <map>

#include "guard/limits.hpp"

namespace oreflow::core {

enum class ControlState : std::uint8_t { advising, armed, holding, suspended };
std::string_view name_of(ControlState state);

// Decides what may be written to a plant. It has no clock, thread or device: the caller tells it what
// happens and when, on times that never fall, and does the writing.
class Guard {
 public:
  using Values = std::vector<std::optional<double>>;  // by setpoint

  // From the reading that a move starts from to its write, at most.
  static constexpr double kMaxReadingAgeS = 1;

  struct Rules {
    double max_age_s = 5;           // of a sample, and of a reading
    double max_quiet_s = HUGE_VAL;  // without a wish
    double confirm_s = 2;           // for a write to show in the read-back
    double long_hold_s = 60;
    bool needs_lease = false;
  };

  // One sample.
  struct Offer {
    double captured_s = 0;
    std::string unfit;  // why this sample may not move the plant, whatever it holds
    // Whether the input is usable: empty text if so, else why not. No value where it skipped the sample.
    std::optional<std::string> fault;
    Values wishes;
    double lease_until_s = -HUGE_VAL;
  };

  struct Move {
    std::size_t setpoint;
    double from;
    double to;
    double wish;
    std::string_view limit;
    double deadline_s;
    std::uint64_t interruptions;
  };
  enum class Outcome : std::uint8_t { written, refused, unknown };

  // For the audit log. Each wish ends as one Move or one `unwritten`.
  struct Event {
    enum class Kind : std::uint8_t { armed, disarmed, state, unwritten, confirmed, write_failed };
    Kind kind;
    std::string subject;  // the setpoint, the state, or who did it
    std::string reason;
    std::optional<double> value;
  };

  struct Status {
    ControlState state = ControlState::advising;
    std::string reason;
    bool healthy = false;
    Values advised;
    Values applied;
    std::map<std::string, std::string> alarms;  // by name
  };

  Guard(Rules rules, std::vector<Limits> limits, double now_s);

  // A move from before this guard was made. Oldest first.
  void recall(std::size_t setpoint, double time_s, double size);

  // Empty, or why it cannot be armed.
  std::string obstacle_to_arming(double now_s) const;
  bool arm(const std::string& who, double now_s);
  // Unless someone did it, it raises an alarm.
  void disarm(const std::string& who, const std::string& why, double now_s);

  void offer(const Offer& offer, double now_s);
  void observe(const Actuator::Reading& reading, double now_s);
  void lose_link(const std::string& why, double now_s);
  // Holds for a reason of the caller's, until that is empty again.
  void block(const std::string& why, double now_s);

  // Decides waiting wishes until one is to be written. The caller then asks `may_write` at the last moment
  // and, if so, writes and calls `wrote`.
  std::optional<Move> next_move(double now_s);
  bool may_write(const Move& move, double now_s);
  void wrote(const Move& move, Outcome outcome, const std::string& why, double now_s);

  bool holds_lease(double now_s) const { return !rules_.needs_lease || now_s < lease_until_s_; }
  Status status(double now_s);
  std::vector<Event> take_events() { return std::exchange(events_, {}); }

 private:
  struct Wish {
    double value;
    double captured_s;
  };
  struct Unconfirmed {
    double value;
    double deadline_s;
    bool may_be_lost;
  };
  struct Setpoint {
    Limits limits;
    Moves moves;
    std::optional<double> present;
    std::optional<double> expected;  // anything else is someone's doing
    std::optional<Unconfirmed> unconfirmed;
    std::optional<double> advised;
    std::optional<Wish> waiting;
    std::string_view limit;  // that the latest wish met
  };

  bool has_reading(double now_s) const { return linked_ && now_s - read_s_ <= rules_.max_age_s; }
  std::string plant_fault(double now_s) const;
  std::string input_fault(double now_s) const;
  std::pair<ControlState, std::string> assess(double now_s) const;
  void settle(double now_s);
  void drop(Setpoint& setpoint, const std::string& why);
  std::string check_value(Setpoint& setpoint, double now_s);
  void follow_enable_bit(std::optional<bool> enabled, double now_s);
  std::optional<Move> decide(std::size_t position, double now_s);

  Rules rules_;
  std::vector<Setpoint> setpoints_;
  std::vector<Event> events_;

  bool armed_ = false;
  std::string why_disarmed_ = "not armed";
  bool tripped_ = false;  // disarmed, and by nobody
  ControlState state_ = ControlState::advising;
  std::string reason_;
  double state_since_s_;
  std::uint64_t interruptions_ = 0;

  bool linked_ = false;
  std::string link_fault_;
  double linked_since_s_ = 0;
  double read_s_ = 0;
  bool permitted_ = false;
  std::optional<bool> enabled_;

  double captured_s_;
  double wished_s_;
  double lease_until_s_ = -HUGE_VAL;
  std::string unfit_;
  std::string fault_;
  std::string block_;
};

}  // namespace oreflow::core
