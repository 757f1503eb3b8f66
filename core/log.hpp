#pragma once

#include <functional>
#include <oreflow/host.hpp>

namespace oreflow::core {

// Called from any thread.
using Log = std::function<void(LogLevel, const std::string&)>;

}  // namespace oreflow::core
