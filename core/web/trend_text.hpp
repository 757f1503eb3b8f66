#pragma once

#include "history/history.hpp"

namespace oreflow::web {

// As JSON. A trend has thousands of values, so no tree of them is built first.
std::string trend_text(const std::vector<history::Summary>& steps, const history::Names& columns);

}  // namespace oreflow::web
