#include "state_folder.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>
#include <sys/stat.h>

#include <algorithm>
#include <map>
#include <mutex>
#include <oreflow/descriptor.hpp>

namespace oreflow::core {
namespace {

namespace fs = std::filesystem;

fs::path default_root() {
  if (const char* systemd = std::getenv("STATE_DIRECTORY")) return systemd;
  if (const char* xdg = std::getenv("XDG_STATE_HOME"); xdg != nullptr && *xdg != 0)
    return fs::path(xdg) / "oreflow";
  const char* home = std::getenv("HOME");
  return fs::path(home != nullptr ? home : ".") / ".local/state/oreflow";
}

}  // namespace

std::string folder_name(const std::string& name) {
  std::string safe;
  for (const unsigned char letter : name) {
    const bool special = letter == '/' || letter == '%' || letter < ' ' || (safe.empty() && letter == '.');
    safe += special ? fmt::format("%{:02X}", letter) : std::string(1, static_cast<char>(letter));
  }
  return safe;
}

struct StateFolder::Locks {
  std::mutex mutex;
  std::map<std::string, std::pair<fs::path, Descriptor>> by_line;
};

StateFolder::StateFolder(const fs::path& root)
    : root_(fs::absolute(root.empty() ? default_root() : root)),
      named_(!root.empty()),
      locks_(std::make_shared<Locks>()) {}

std::vector<std::string> StateFolder::line_names() const {
  std::vector<std::string> names;
  std::error_code absent;
  for (const auto& entry : fs::directory_iterator(root_ / "lines", absent)) {
    std::string& name = names.emplace_back(entry.path().filename());
    for (auto at = name.find('%'); at != std::string::npos; at = name.find('%', at + 1))
      name.replace(at, 3, 1, static_cast<char>(std::strtol(name.substr(at + 1, 2).c_str(), nullptr, 16)));
  }
  std::ranges::sort(names);
  return names;
}

fs::path StateFolder::line(const std::string& name) const {
  const std::scoped_lock lock(locks_->mutex);
  const auto taken = locks_->by_line.find(name);
  return taken != locks_->by_line.end() ? taken->second.first : root_ / "lines" / folder_name(name);
}

fs::path StateFolder::take_line(const std::string& name) {
  const std::scoped_lock lock(locks_->mutex);
  for (int copy = 1; !locks_->by_line.contains(name); ++copy) {
    const fs::path folder =
        root_ / "lines" / folder_name(copy == 1 ? name : fmt::format("{}-{}", name, copy));
    fs::create_directories(folder.parent_path());
    // Whoever can enter it can reach the control socket.
    if (mkdir(folder.c_str(), 0750) != 0 && errno != EEXIST) throw system_failure(folder);
    Descriptor held(open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC), folder);
    if (flock(held.get(), LOCK_EX | LOCK_NB) == 0)
      locks_->by_line.try_emplace(name, folder, std::move(held));
    else if (errno != EWOULDBLOCK)
      throw system_failure(folder);
    else if (named_)
      throw std::runtime_error(fmt::format(
          "line '{}' already runs in another process with the state folder {}", name, root_.string()));
  }
  return locks_->by_line.at(name).first;
}

void StateFolder::adopt_line(const std::string& name, const fs::path& folder) {
  const std::scoped_lock lock(locks_->mutex);
  locks_->by_line.try_emplace(name, folder, Descriptor());
}

void StateFolder::release_line(const std::string& name) {
  const std::scoped_lock lock(locks_->mutex);
  locks_->by_line.erase(name);
}

}  // namespace oreflow::core
