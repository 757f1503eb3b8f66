// Which lines a run has, from graphs on the command line or from a plant file.
#pragma once

#include <map>

#include "service/line_spec.hpp"
#include "service/site_file.hpp"
#include "state_folder.hpp"

namespace oreflow::core {

inline constexpr std::size_t kMaxLines = 1000;
// All the lines of a run together may hold as much as this many of the largest graphs.
inline constexpr std::size_t kMaxFullGraphs = 5;

struct RosterRequest {
  std::vector<std::string> graphs;  // or one plant file
  Folders shipped;
  std::vector<Override> overrides;
  std::string model;  // for every line that needs one
  bool kept = false;
  StateFolder state;
};

// A line whose files have been read.
struct Draft {
  LineSpec spec;
  Document document;              // resolved
  bool may_lack_learner = false;  // its model was given for the whole run
  Errors errors;                  // of this line alone
};

struct Roster {
  std::vector<Draft> lines;
  Errors errors;  // that belong to no one line
  bool of_plant_file = false;
};

Roster read_roster(const RosterRequest& request);
// One of its lines, as it would be with that site file. Throws where the roster is unreadable or lacks the
// line.
Draft read_line(const RosterRequest& request, const std::string& name, const SiteFile& site);

}  // namespace oreflow::core
