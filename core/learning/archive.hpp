#pragma once

#include "learning/candidate.hpp"
#include "learning/labels.hpp"

namespace oreflow::core {

// Records that were measured before, such as a line's history, to learn from in place of an input.
class Archive {
 public:
  struct Extract {
    Measured measured;
    std::vector<std::size_t> entry_of;  // by sample: the row of its stretch
  };

  virtual ~Archive() = default;

  // Its own labels, as a sheet with a start and an end. Throws where it has none.
  virtual Table labels(const LabelOptions& options) = 0;
  // The records of these outputs: for numbers a mean of each stretch, for classes single samples. Throws
  // where they were not measured as the candidate would.
  virtual Extract extract(const Candidate& candidate, const std::set<std::string>& outputs,
                          const std::vector<Stretch>& stretches, Task task) = 0;
};

}  // namespace oreflow::core
