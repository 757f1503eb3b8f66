// Measurements kept on disk, below $XDG_CACHE_HOME/oreflow or ~/.cache/oreflow. Any of it may be deleted.
#pragma once

#include "learning/measured.hpp"

namespace oreflow::core {

inline constexpr std::uintmax_t kMaxCacheBytes = std::uintmax_t{2} << 30U;

// Empty where the entry is missing or damaged.
std::optional<Measured> read_cached(const std::string& key);
// Removes the entries that were used longest ago, to stay within the limit. Throws where it cannot write.
void write_cached(const std::string& key, const Measured& measured);

}  // namespace oreflow::core
