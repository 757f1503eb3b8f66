#pragma once

#include <mutex>
#include <set>

#include "log.hpp"

namespace oreflow::cli {

// File names and users' text reach the terminal, and must not steer it.
std::string printable(std::string text);

// Standard error: log lines and, on a terminal, a status line that stays below them.
class Console {
 public:
  Console();
  ~Console() { status(""); }

  bool is_terminal() const { return terminal_; }
  void print(const std::string& line);
  void status(const std::string& line);
  core::Log log();

 private:
  std::mutex mutex_;
  const bool terminal_;
  std::string status_;
  std::set<std::string> notes_;
};

}  // namespace oreflow::cli
