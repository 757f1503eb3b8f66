#include "topics.hpp"

#include <fmt/core.h>
#include <mosquitto.h>

namespace oreflow::mqtt {
namespace {

constexpr std::size_t kMaxTopicBytes = 1024;

bool is_allowed_text(std::string_view text) {
  return text.size() <= kMaxTopicBytes &&
         mosquitto_validate_utf8(text.data(), static_cast<int>(text.size())) == MOSQ_ERR_SUCCESS;
}

}  // namespace

std::string topic_level(std::string_view name) {
  const bool allowed = is_allowed_text(name);
  std::string level;
  for (const char letter : name) {
    const auto byte = static_cast<unsigned char>(letter);
    const bool special = byte < ' ' || (byte >= 0x7F && !allowed) ||
                         std::string_view("/+#$%").find(letter) != std::string_view::npos;
    level += special ? fmt::format("%{:02X}", byte) : std::string(1, letter);
  }
  return level;
}

bool is_plain_topic(const std::string& topic) {
  return !topic.empty() && is_allowed_text(topic) &&
         mosquitto_pub_topic_check(topic.c_str()) == MOSQ_ERR_SUCCESS;
}

}  // namespace oreflow::mqtt
