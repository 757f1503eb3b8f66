#pragma once

#include <oreflow/frame.hpp>
#include <string>

namespace oreflow::history {

// A JPEG of at most 320 pixels a side.
std::string snapshot(const Frame& frame);

}  // namespace oreflow::history
