#include "guard/register_lock.hpp"

#include <sys/socket.h>
#include <sys/un.h>

#include <cstddef>

namespace oreflow::core {

// An abstract socket's name is a lock that needs no shared folder and dies with its process. Nothing listens.
std::vector<Descriptor> lock_registers(const std::vector<std::string>& registers) {
  constexpr std::size_t kLongest = 80;
  std::vector<Descriptor> locks;
  locks.reserve(registers.size());
  for (const std::string& name : registers) {
    const std::string key =
        "oreflow/writes/" + (name.size() <= kLongest ? name : std::to_string(std::hash<std::string>()(name)));
    sockaddr_un address{.sun_family = AF_UNIX};
    key.copy(&address.sun_path[1], key.size());
    const Descriptor& lock = locks.emplace_back(socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0), name);
    if (bind(lock.get(), reinterpret_cast<const sockaddr*>(&address),
             offsetof(sockaddr_un, sun_path) + 1 + key.size()) == 0)
      continue;
    if (errno != EADDRINUSE) throw system_failure(name);
    throw std::runtime_error("another line or process writes " + name + " already");
  }
  return locks;
}

}  // namespace oreflow::core
