#pragma once

#include "learning/archive.hpp"

namespace oreflow::tracking {

// A line's history as data to learn from. Throws where the line has none.
std::shared_ptr<core::Archive> history_archive(const std::string& line, core::Environment& environment);

}  // namespace oreflow::tracking
