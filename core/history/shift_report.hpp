#pragma once

#include "history/history.hpp"
#include "state_folder.hpp"

namespace oreflow::core {
class Registry;
}

namespace oreflow::history {

struct ReportRequest {
  Names lines;
  Period period;
  Names columns;          // to chart; by default those that matter most
  std::string time_zone;  // by default the machine's
};

// A page that needs no other file and has no script: its style is inline, and its pictures are data: URLs.
// Throws std::invalid_argument for a wrong request.
std::string shift_report(const core::StateFolder& state, const ReportRequest& request,
                         core::Registry& registry);

}  // namespace oreflow::history
