#pragma once

#include "learning/evaluation.hpp"

namespace oreflow::core {

// One self-contained page, without scripts. The same evaluation always gives the same bytes.
std::string html_report(const Evaluation& evaluation);

}  // namespace oreflow::core
