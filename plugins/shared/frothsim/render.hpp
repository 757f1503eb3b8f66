#pragma once

#include <opencv2/core/mat.hpp>
#include <optional>

#include "frothsim/scene.hpp"

namespace oreflow::frothsim {

/// A frame and what can be seen in it. Diameters are those of circles of equal area.
struct Rendering {
  cv::Mat picture;  ///< 8-bit BGR
  cv::Mat labels;   ///< 16-bit, 0 or 1 to bubble_count; empty unless asked for
  int bubble_count = 0;
  std::optional<double> d50_px;
  std::optional<double> d32_px;
};

/// Thread-safe, and a function of the scene alone.
Rendering render(const Scene& scene, bool with_labels);

}  // namespace oreflow::frothsim
