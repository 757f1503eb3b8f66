#pragma once

#include <optional>
#include <oreflow/sample.hpp>

namespace oreflow::sources {

// Unix time minus steady time, now. It changes only when the system's clock is stepped.
double wall_offset_s();

// Turns steady times into capture times. A step of the system's clock starts a clip.
class WallClock {
 public:
  void stamp(Stamp& stamp, double steady_s, double offset_s = wall_offset_s());

 private:
  std::optional<double> offset_s_;
};

}  // namespace oreflow::sources
