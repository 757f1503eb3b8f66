#pragma once

#include "graph/document.hpp"

namespace oreflow::core {

// What the command line or a plant file says of one line. Paths hold from the working folder.
struct LineSpec {
  std::string name;
  std::string graph;                // a path, or a shipped graph's name
  std::vector<Override> overrides;  // of the plant file, the command line and the site file; the last wins
  std::string model;                // its folder, or empty
  bool own_process = false;
  // In a plant file, or run with --state or --web: the line has a history.
  bool kept = false;
  Setting options;                  // a map of the plant file's keys that attendants declare
  std::filesystem::path site_file;  // where changes made while it runs are saved
  bool in_plant_file = false;       // then it restarts after a failure, if it is live
  double stuck_after_s = 10;        // in one call of a node
};

}  // namespace oreflow::core
