#pragma once

#include <atomic>
#include <oreflow/descriptor.hpp>
#include <oreflow/waiting.hpp>

#include "guard/journal.hpp"

namespace oreflow::core {

// Carries out a guard's decisions: the one place that calls a driver's `write`. `exchange` and `close` are
// for one thread at a time, and the rest for any.
class Controller {
 public:
  enum class Plant : std::uint8_t { real, simulated, out_of_reach };

  struct Settings {
    Plant plant;
    std::string node;
    Guard::Rules rules;
    std::vector<Limits> limits;
    std::vector<std::string> registers;
  };

  // Throws where another process writes one of the registers, or the audit log cannot be written.
  Controller(Settings settings, Actuator& driver, Host& host);

  // Never waits for a real plant. The offer's times count from now.
  Guard::Status offer(Guard::Offer offer, const Sample& sample);
  // With a real plant: reads, shows life, and writes what is allowed.
  void exchange();
  void close();

  std::string obstacle_to_arming();
  // Throws where there is an obstacle.
  void arm(const std::string& who);
  // Returns once no write is under way.
  void disarm(const std::string& who);
  Guard::Status status();
  const Settings& settings() const { return settings_; }

 private:
  // Calls `action(guard, now_s)` alone, and notes what comes of it.
  template <class Action>
  auto with_guard(Action action);
  void recall_moves();
  void begin_simulated_sample(const Sample& sample);
  bool is_the_writer();
  // A recording that is paced like a camera must not even feed the plant's watchdog.
  bool may_show_life() const { return settings_.plant == Plant::simulated || seen_live_; }
  bool read_plant();
  void write_moves();
  bool write(const Guard::Move& move);
  void lose_link();
  void report(bool is_last = false);

  const Settings settings_;
  Actuator& driver_;
  Host& host_;
  Journal journal_;

  std::mutex mutex_;
  Guard guard_;
  double sample_time_s_ = 0;
  std::string lock_fault_;
  std::string audit_fault_;

  std::atomic<bool> seen_live_{false};  // among the samples' origins
  std::atomic<bool> seen_other_{false};

  std::mutex writing_;
  std::mutex reporting_;
  std::map<std::string, std::string> alarms_;

  std::vector<Descriptor> locks_;
  std::optional<std::uint64_t> clip_;
  Backoff backoff_{0.25, 4};
  double next_attempt_s_ = 0;
  bool linked_ = false;
};

}  // namespace oreflow::core
