#pragma once

#include <opencv2/core/mat.hpp>

#include "frothsim/scene.hpp"

namespace oreflow::frothsim {

/// Blur, uneven light, colour, burn-out and noise: from radiance to an 8-bit BGR picture.
cv::Mat photograph(const cv::Mat1f& radiance, const Scene& scene);

}  // namespace oreflow::frothsim
