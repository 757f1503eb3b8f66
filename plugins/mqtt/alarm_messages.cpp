#include "alarm_messages.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "messages/record_message.hpp"
#include "messages/utc_time.hpp"

namespace oreflow::mqtt {
namespace {

std::string fields_of(const Alarm& alarm) {
  return fmt::format(R"("name":{},"message":{},"since":"{}","acknowledged_by":{})",
                     messages::quoted(alarm.name), messages::quoted(alarm.message),
                     messages::utc_text(alarm.since_s),
                     alarm.acknowledged_by.empty() ? "null" : messages::quoted(alarm.acknowledged_by));
}

const Alarm* same_in(const std::vector<Alarm>& alarms, const Alarm& alarm) {
  const auto found = std::ranges::find(alarms, alarm.name, &Alarm::name);
  return found != alarms.end() && found->since_s == alarm.since_s ? &*found : nullptr;
}

}  // namespace

std::string alarms_message(const std::string& line, const std::vector<Alarm>& alarms) {
  std::string list;
  for (const Alarm& alarm : alarms)
    list += fmt::format("{}{{{}}}", list.empty() ? "" : ",", fields_of(alarm));
  return fmt::format(R"({{"format":{},"line":{},"alarms":[{}]}})", messages::kFormat, messages::quoted(line),
                     list);
}

std::vector<std::string> alarm_events(const std::string& line, const std::vector<Alarm>& before,
                                      const std::vector<Alarm>& after, double now_s) {
  std::vector<std::string> events;
  const auto add = [&](const char* event, const Alarm& alarm, double time_s) {
    events.push_back(fmt::format(R"({{"format":{},"origin":"live","line":{},"time":"{}","event":"{}",{}}})",
                                 messages::kFormat, messages::quoted(line), messages::utc_text(time_s), event,
                                 fields_of(alarm)));
  };
  for (const Alarm& alarm : before)
    if (same_in(after, alarm) == nullptr) add("cleared", alarm, now_s);
  for (const Alarm& alarm : after) {
    const Alarm* known = same_in(before, alarm);
    if (known == nullptr) add("raised", alarm, alarm.since_s);
    if (alarm.acknowledged_by != (known != nullptr ? known->acknowledged_by : ""))
      add("acknowledged", alarm, now_s);
  }
  return events;
}

}  // namespace oreflow::mqtt
