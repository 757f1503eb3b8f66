// Which lines a run has, from graphs on the command line or from a plant file.
#pragma once

#include <map>

#include "service/line_spec.hpp"
#include "service/site_file.hpp"
#include "state_folder.hpp"

namespace oreflow::core {

inline constexpr std::size_t kMaxLines = 1000;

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

// A fault that belongs to no one line goes to `errors`. `changes` stand in for the site files of those lines.
std::vector<Draft> read_roster(const RosterRequest& request, const std::map<std::string, SiteFile>& changes,
                               Errors& errors);

}  // namespace oreflow::core
