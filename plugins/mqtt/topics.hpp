#pragma once

#include <string>
#include <string_view>

namespace oreflow::mqtt {

// Any name as one level of a topic. What MQTT forbids or gives a meaning (/ + # $, control characters, bytes
// that are not UTF-8) is written %XX, as is % itself, so different names stay different.
std::string topic_level(std::string_view name);

// Whether it names exactly one topic.
bool is_plain_topic(const std::string& topic);

}  // namespace oreflow::mqtt
