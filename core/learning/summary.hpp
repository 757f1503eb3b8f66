// An evaluation for the terminal and for programs.
#pragma once

#include "learning/evaluation.hpp"

namespace oreflow::core {

std::string summary_text(const Evaluation& evaluation);
// One object. Its top level is that of the best graph, and "graphs" lists them all.
std::string summary_json(const Evaluation& evaluation);
std::string scores_json(const Scores& scores, Task task);

}  // namespace oreflow::core
