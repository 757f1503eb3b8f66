#include "support/process.hpp"

#include <fcntl.h>
#include <netinet/in.h>
#include <spawn.h>
#include <sys/un.h>
#include <sys/wait.h>

#include <array>
#include <atomic>
#include <oreflow/descriptor.hpp>
#include <oreflow/waiting.hpp>

#include "support/program.hpp"

namespace oreflow::testing {
namespace {

sockaddr_in loopback(int port) {
  return {.sin_family = AF_INET, .sin_port = htons(port), .sin_addr = {htonl(INADDR_LOOPBACK)}};
}

// A name that lasts as long as this process, so that no other test is given the port before it is in use.
bool reserve(int port) {
  sockaddr_un name{.sun_family = AF_UNIX};
  std::snprintf(&name.sun_path[1], sizeof name.sun_path - 1, "oreflow-test-port-%d", port);
  const int holder = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
  if (bind(holder, reinterpret_cast<const sockaddr*>(&name), sizeof name) == 0) return true;
  const bool is_taken = errno == EADDRINUSE;
  close(holder);
  return !is_taken;
}

}  // namespace

bool eventually(const std::function<bool()>& condition, double patience_s) {
  const double deadline_s = steady_time_s() + patience_s;
  for (Backoff pauses(0.005, 0.2); !condition(); pause_for(pauses.next_s(), {}))
    if (steady_time_s() > deadline_s) return false;
  return true;
}

int free_port() {
  const Descriptor probe(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0), "socket");
  sockaddr_in address = loopback(0);
  socklen_t size = sizeof address;
  auto* generic = reinterpret_cast<sockaddr*>(&address);
  if (bind(probe.get(), generic, size) != 0 || getsockname(probe.get(), generic, &size) != 0)
    throw system_failure("no free port");
  return reserve(ntohs(address.sin_port)) ? ntohs(address.sin_port) : free_port();
}

bool is_listening(int port) {
  const Descriptor probe(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0), "socket");
  const sockaddr_in address = loopback(port);
  return connect(probe.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0;
}

Process::Process(const std::filesystem::path& folder, const std::string& command) {
  static std::atomic<int> count{0};
  log_ = folder / (".process-" + std::to_string(count++) + ".log");
  write_file(log_, "");
  const std::string script =
      script_in(folder, "exec env " + command + " </dev/null >>'" + log_.string() + "' 2>&1");
  const std::array<const char*, 4> words{"bash", "-c", script.c_str(), nullptr};
  posix_spawnattr_t own_group;
  posix_spawnattr_init(&own_group);
  posix_spawnattr_setflags(&own_group, POSIX_SPAWN_SETPGROUP);
  errno = posix_spawnp(&pid_, "bash", nullptr, &own_group, const_cast<char**>(words.data()), environ);
  if (errno != 0) throw system_failure(command);
  posix_spawnattr_destroy(&own_group);
}

Process::~Process() {
  kill(-pid_, SIGKILL);
  if (!status_) waitpid(pid_, nullptr, 0);
}

void Process::signal(int number) const {
  if (!status_) kill(pid_, number);
}

std::optional<int> Process::wait(double patience_s) {
  int result = 0;
  if (!status_ && eventually([&] { return waitpid(pid_, &result, WNOHANG) == pid_; }, patience_s))
    status_ = WIFEXITED(result) ? WEXITSTATUS(result) : 128 + WTERMSIG(result);
  return status_;
}

std::optional<int> Process::stop(int number) {
  signal(number);
  return wait();
}

std::string Process::output() const { return read_file(log_); }

bool Process::eventually_says(const std::string& words) const {
  return eventually([&] { return output().find(words) != std::string::npos; });
}

}  // namespace oreflow::testing
