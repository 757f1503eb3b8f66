// What a process and the child that runs one of its lines tell each other, over the child's standard input.
// The parent sends an order. The child replies once, and stops when the parent closes.
#pragma once

#include <nlohmann/json_fwd.hpp>

#include "service/line_plan.hpp"

namespace oreflow::core {

struct ChildOrder {
  enum class Job : std::uint8_t { check, check_to_run, run };

  Job job = Job::check;
  Draft draft;
  // For a run:
  int threads = 1;
  std::string state;
  std::string folder;
  std::string earlier_failure;
};

nlohmann::json order_json(const ChildOrder& order);
ChildOrder order_from(const nlohmann::json& json);

// The reply to a check. That to a run is {"started": true} or {"failure": "..."}, and the latter again at a
// bad end.
nlohmann::json outline_json(const Graph& graph, const Errors& errors);
Graph outline_from(const nlohmann::json& json, Errors& errors);

}  // namespace oreflow::core
