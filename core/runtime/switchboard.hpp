#pragma once

#include "graph/plant.hpp"
#include "runtime/line.hpp"

namespace oreflow::core {

// Connects the nodes that follow another line to that line, as lines come and go. Thread-safe.
class Switchboard {
 public:
  void add(Line& line);
  // Its followers hear that it has ended. Nothing happens for a line that is not there.
  void remove(const Line& line);

 private:
  struct Connection {
    const Line* follower;
    const Line* followed;
    Link link;
    Line::Tap tap;
  };

  void connect(const Line& follower, Line& followed);

  std::mutex mutex_;
  std::vector<Line*> lines_;
  std::vector<const Line*> followers_;
  std::list<Connection> connections_;
};

}  // namespace oreflow::core
