#pragma once

#include <memory>
#include <mutex>
#include <oreflow/host.hpp>

#include "tablesim/table.hpp"

namespace oreflow::table_simulator {

// The table that a line's `sim:table` films and its `actuator.table` moves.
struct Link {
  std::mutex mutex;
  std::optional<tablesim::Table> table;  // only during a run
  bool driven = false;
};

// Brings the two together while a graph is checked: the source, which is prepared first, leaves a new link
// here, and the driver takes it. The part of a graph that `train` runs has no driver, so nobody takes that
// one.
struct Meeting {
  static std::shared_ptr<Meeting> of(Host& host) {
    return host.shared<Meeting>("sim:table of " + host.line_name(),
                                [] { return std::make_shared<Meeting>(); });
  }

  std::weak_ptr<Link> offered;
};

}  // namespace oreflow::table_simulator
