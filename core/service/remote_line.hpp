#pragma once

#include "service/child_order.hpp"
#include "service/line_life.hpp"

namespace oreflow::core {

// None of the line's plugins is loaded into this process, not even to check it. Gives an outline of its
// graph.
Graph check_in_child(const LinePlan& plan, bool to_run, Errors& errors);

// The line in a child process, `oreflow line`, whose crash costs that line alone.
std::unique_ptr<LineLife> remote_line(const LinePlan& plan, ChildOrder order);

}  // namespace oreflow::core
