#pragma once

#include <list>
#include <map>
#include <mutex>

#include "log.hpp"

namespace oreflow::core {

// The active alarms of every line in this process. Thread-safe.
class AlarmBoard {
 public:
  enum class Change : std::uint8_t { raised, acknowledged, cleared };
  // Called with the board locked: it must be quick, and must not call the board.
  using Listener = std::function<void(Change, const Alarm&)>;

  explicit AlarmBoard(Log log) : log_(std::move(log)) {}

  void raise(const std::string& line, const std::string& name, const std::string& message);
  void clear(const std::string& line, const std::string& name);
  // For one whose line has stopped: nobody knows that its cause has gone. Listeners hear it as cleared.
  void end(const std::string& line, const std::string& name);
  // False where no such alarm is active.
  bool acknowledge(const std::string& line, const std::string& name, const std::string& who);
  std::vector<Alarm> active(const std::string& line) const;

  // Tells of the line's active alarms as raised, then of each change, until the result is destroyed.
  [[nodiscard]] std::shared_ptr<void> listen(const std::string& line, Listener listener);

 private:
  struct OfLine {
    std::vector<Alarm> active;
    std::list<Listener> listeners;

    void tell(Change change, const Alarm& alarm) const;
  };

  bool remove(const std::string& line, const std::string& name);

  Log log_;
  mutable std::mutex mutex_;
  std::map<std::string, OfLine> lines_;
};

}  // namespace oreflow::core
