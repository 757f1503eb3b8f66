#pragma once

#include <opencv2/core/mat.hpp>

#include "frothsim/scene.hpp"

namespace oreflow::frothsim {

/// The froth under even light, before lens and sensor.
struct Surface {
  cv::Mat1f radiance;
  cv::Mat1i owner;  ///< 1 + the index in Scene::bubbles, or 0 for pulp
};

Surface shade_surface(const Scene& scene);

}  // namespace oreflow::frothsim
