#include "web/trainer.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <fstream>
#include <oreflow/errors.hpp>

namespace oreflow::web {
namespace {

namespace fs = std::filesystem;

constexpr int kNiceness = 10;

pid_t spawn(std::vector<std::string> words, const fs::path& output, const fs::path& log) {
  words.insert(words.begin(), "oreflow");
  std::vector<char*> arguments(words.size() + 1);
  for (std::size_t i = 0; i < words.size(); ++i) arguments[i] = words[i].data();
  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_addopen(&files, STDOUT_FILENO, output.c_str(), O_WRONLY | O_CREAT | O_TRUNC, 0640);
  posix_spawn_file_actions_addopen(&files, STDERR_FILENO, log.c_str(), O_WRONLY | O_CREAT | O_APPEND, 0640);
  posix_spawn_file_actions_addclosefrom_np(&files, STDERR_FILENO + 1);
  pid_t child = 0;
  const int error = posix_spawn(&child, "/proc/self/exe", &files, nullptr, arguments.data(), environ);
  posix_spawn_file_actions_destroy(&files);
  if (error != 0) throw std::system_error(error, std::generic_category(), "cannot start oreflow");
  return child;
}

bool succeeds(pid_t child, const std::stop_token& stop) {
  siginfo_t ending{};
  {
    // It is not reaped in here, so its number cannot have gone to another process.
    const std::stop_callback end(stop, [child] { kill(child, SIGKILL); });
    while (waitid(P_PID, child, &ending, WEXITED | WNOWAIT) != 0 && errno == EINTR) continue;
  }
  waitpid(child, nullptr, 0);
  return ending.si_code == CLD_EXITED && ending.si_status == 0;
}

void run(const fs::path& folder, const std::vector<Trainer::Step>& steps, const std::stop_token& stop) {
  // On Linux this is the thread's own, and its children inherit it.
  setpriority(PRIO_PROCESS, gettid(), kNiceness);
  try {
    for (const Trainer::Step& step : steps) {
      const fs::path output = folder / (step.result + ".part");
      if (!succeeds(spawn(step.words, output, folder / Trainer::kLog), stop)) return;
      fs::rename(output, folder / step.result);
    }
  } catch (...) {
    std::ofstream(folder / Trainer::kLog, std::ios::app) << current_error() << '\n';
  }
}

}  // namespace

bool Trainer::start(const fs::path& folder, std::vector<Step> steps) {
  const std::scoped_lock lock(mutex_);
  if (busy_) return false;
  fs::create_directories(folder);
  busy_ = true;
  folder_ = folder;
  thread_ = std::jthread([this, folder, steps = std::move(steps)](const std::stop_token& stop) {
    run(folder, steps, stop);
    busy_ = false;
  });
  return true;
}

fs::path Trainer::busy_folder() {
  const std::scoped_lock lock(mutex_);
  return busy_ ? folder_ : fs::path();
}

}  // namespace oreflow::web
