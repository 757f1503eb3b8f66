// How a run is shown to the person who started it.
#pragma once

#include "runtime/line_report.hpp"

namespace oreflow::cli {

// One line for all plant lines, with a bar where their length is known.
std::string progress_text(const std::vector<core::LineReport>& reports, double elapsed_s);
// Counts, reasons and time per node.
std::string summary_text(const core::LineReport& report, double elapsed_s);

}  // namespace oreflow::cli
