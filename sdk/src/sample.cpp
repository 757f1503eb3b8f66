#include <algorithm>
#include <array>
#include <oreflow/sample.hpp>

namespace oreflow {

std::string_view name_of(Origin origin) {
  constexpr std::array kNames{"replayed", "live", "late", "simulated"};
  return kNames.at(static_cast<std::size_t>(origin));
}

std::string_view name_of(Quality quality) {
  constexpr std::array kNames{"good", "uncertain", "bad"};
  return kNames.at(static_cast<std::size_t>(quality));
}

void Verdict::lower(Quality to, std::string_view why) {
  if (to == Quality::good) return;
  quality = std::max(quality, to);
  const std::string separator = "; ";
  while (!why.empty()) {
    const std::string_view cause = why.substr(0, why.find(separator));
    why.remove_prefix(std::min(why.size(), cause.size() + separator.size()));
    const std::string known = std::string(separator).append(reason).append(separator);
    if (known.find(std::string(separator).append(cause).append(separator)) != std::string::npos) continue;
    reason.append(reason.empty() ? "" : separator).append(cause);
  }
}

}  // namespace oreflow
