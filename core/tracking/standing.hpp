// What a run of assays says of a model: its bias, and whether it has drifted.
#pragma once

#include <optional>
#include <oreflow/trainable.hpp>

namespace oreflow::tracking {

// One assay or marked stretch. Values are numbers, or positions in a list of classes.
struct Check {
  double from_s = 0;
  double to_s = 0;
  double value = 0;
  std::optional<double> model;
  std::optional<double> shadow;

  // From the assays before it alone.
  std::optional<double> corrected;
  double last_assay = 0;
};

struct Policy {
  Task task = Task::regression;
  std::size_t recent = 8;
  double max_bias = 0;
  double drift_limit = 0;
  double first_guess = 0;  // stands for the assay before the first
};

struct Standing {
  double bias = 0;
  std::optional<double> recent_error;
  bool drifting = false;
};

// Fills in `corrected` and `last_assay`, oldest first. The bias is the median of the recent errors, so one
// mistyped assay moves nothing; `recent_error` is the median of their sizes, or the share of wrong classes.
// Both need three.
Standing follow(std::vector<Check>& checks, const Policy& policy);

}  // namespace oreflow::tracking
