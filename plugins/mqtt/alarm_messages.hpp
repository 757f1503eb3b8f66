#pragma once

#include <oreflow/host.hpp>

namespace oreflow::mqtt {

// All the active alarms of a line.
std::string alarms_message(const std::string& line, const std::vector<Alarm>& alarms);

// One message for each alarm that was raised, acknowledged or cleared between the two lists.
std::vector<std::string> alarm_events(const std::string& line, const std::vector<Alarm>& before,
                                      const std::vector<Alarm>& after, double now_s);

}  // namespace oreflow::mqtt
