#pragma once

#include "log.hpp"
#include "web/listener.hpp"

namespace oreflow::core {
class Desk;
class Registry;
}  // namespace oreflow::core

namespace oreflow::web {

struct Room;

// Serves the page and its API until it is destroyed.
class ControlRoom {
 public:
  struct Options {
    Listener::Options listening;
    std::vector<std::string> other_names;  // by which browsers reach it
  };

  // Throws where it cannot listen.
  ControlRoom(Options options, core::Desk& desk, core::Registry& registry, const core::Log& log);
  ~ControlRoom();

  const std::string& url() const { return url_; }

 private:
  std::unique_ptr<Room> room_;
  Listener listener_;
  std::string url_;
};

}  // namespace oreflow::web
