// Runs a graph on recordings, and holds its columns against what a YAML file expects.
#pragma once

#include "service/line_plan.hpp"

namespace oreflow::core {

struct GraphTestResult {
  std::string name;
  Errors unmet;
};

// Paths in the file hold from the working folder. `request` has the command line's overrides and model. Sinks
// are left out, so nothing is written. Throws GraphErrors, before anything runs, where the file or a graph is
// wrong.
void run_test_file(const std::filesystem::path& path, const RosterRequest& request, Environment& environment,
                   int threads, const std::function<void(const GraphTestResult&)>& tell);

}  // namespace oreflow::core
