#pragma once

#include <mutex>
#include <nlohmann/json.hpp>

#include "audit_log.hpp"
#include "guard/guard.hpp"

namespace oreflow::core {

// A guard's entries in the audit log. What can happen with every frame, a wish that is not written or a
// change of state, is entered the first time and then counted. Thread-safe.
class Journal {
 public:
  static constexpr double kSummaryEveryS = 60;
  static constexpr std::size_t kMaxTallies = 32;    // further reasons are counted as one
  static constexpr std::size_t kMaxWaiting = 1000;  // for a log that cannot be written

  struct PastMove {
    std::string setpoint;
    double time_s;  // from the Unix epoch
    double size;
  };

  Journal(AuditLog log, std::string node, bool simulated);

  // It only takes note, and never waits for the disk.
  void add(const Guard::Event& event);
  void add(const std::string& setpoint, const Guard::Move& move);
  // Writes what is noted, and the counts when they are due. Throws, and keeps it all, where it cannot.
  void flush(double now_s, bool is_last = false);

  // The node's writes to a real plant since then, oldest first.
  std::vector<PastMove> moves_since(double time_s) const;

 private:
  struct Tally {
    Guard::Event latest;
    std::uint64_t count = 0;  // that no entry shows yet
    double from_s = 0;
    double to_s = 0;
    double lowest = HUGE_VAL;
    double highest = -HUGE_VAL;
  };

  void note(const std::string& event, nlohmann::json fields);
  void note(const Guard::Event& event, nlohmann::json fields);
  void summarise();

  const AuditLog log_;
  const std::string node_;
  const bool simulated_;
  std::mutex writing_;
  std::mutex mutex_;
  std::deque<std::pair<std::string, nlohmann::json>> waiting_;
  std::uint64_t lost_ = 0;
  std::map<std::string, Tally> tallies_;
  std::optional<double> summarised_s_;
};

}  // namespace oreflow::core
