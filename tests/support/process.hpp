// Servers and programs that run beside a test.
#pragma once

#include <sys/types.h>

#include <csignal>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>

namespace oreflow::testing {

// Whether the condition comes true. The patience is for slow machines: a passing test never waits it out.
bool eventually(const std::function<bool()>& condition, double patience_s = 90);

// A TCP port on loopback that nothing listens on.
int free_port();
bool is_listening(int port);

// One simple command, which may start with VARIABLE=VALUE, run as by ProgramTest::shell but in the
// background. It is killed, with its children, at the end of the scope.
class Process {
 public:
  Process(const std::filesystem::path& folder, const std::string& command);
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;
  ~Process();

  pid_t pid() const { return pid_; }
  void signal(int number) const;
  // The exit status, or 128 + the signal that ended it. Empty if it still runs after that long.
  std::optional<int> wait(double patience_s = 90);
  std::optional<int> stop(int number = SIGTERM);

  // Standard output and standard error together.
  std::string output() const;
  bool eventually_says(const std::string& words) const;

 private:
  std::filesystem::path log_;
  pid_t pid_;
  std::optional<int> status_;
};

}  // namespace oreflow::testing
