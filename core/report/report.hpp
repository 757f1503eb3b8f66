#pragma once

#include "learning/evaluation.hpp"
#include "learning/segmentation_verdict.hpp"

namespace oreflow::core {

// One self-contained page, without scripts. The same evaluation always gives the same bytes.
std::string html_report(const Evaluation& evaluation);
std::string html_report(const std::vector<SegmenterVerdict>& verdicts);

}  // namespace oreflow::core
