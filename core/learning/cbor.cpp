#include "learning/cbor.hpp"

#include <nlohmann/json.hpp>

namespace oreflow::core {
namespace {

constexpr std::size_t kMostDepth = 16;

enum Major : std::uint8_t { kBytes = 2, kText = 3, kArray = 4, kMap = 5, kTag = 6 };

// The library's reader recurses without a limit, even in a text of no stated length (RFC 8949, section 3).
void check_nesting(std::string_view rest) {
  const auto take = [&](std::uint64_t count) {
    if (count > rest.size()) throw std::runtime_error("it is cut short");
    const std::string_view taken = rest.substr(0, count);
    rest.remove_prefix(count);
    return taken;
  };
  std::vector<std::uint64_t> items_left{1};
  while (!items_left.empty()) {
    if (items_left.back()-- == 0) {
      items_left.pop_back();
      continue;
    }
    const auto head = static_cast<std::uint8_t>(take(1)[0]);
    const unsigned major = head >> 5U;
    std::uint64_t argument = head & 31U;
    if (argument > 27 || major == kTag) throw std::runtime_error("it holds what oreflow never writes");
    if (argument >= 24)
      for (const char byte : take(1U << (std::exchange(argument, 0) - 24)))
        argument = argument << 8U | static_cast<std::uint8_t>(byte);
    if (major == kBytes || major == kText) take(argument);
    if (major != kArray && major != kMap) continue;
    if (argument > rest.size()) throw std::runtime_error("it is cut short");
    if (items_left.size() > kMostDepth) throw std::runtime_error("it is nested too deeply");
    items_left.push_back(major == kMap ? 2 * argument : argument);
  }
}

}  // namespace

nlohmann::json parse_cbor(std::string_view bytes) {
  check_nesting(bytes);
  return nlohmann::json::from_cbor(bytes);
}

}  // namespace oreflow::core
