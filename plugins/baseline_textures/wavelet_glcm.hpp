#pragma once

#include <optional>
#include <oreflow/frame.hpp>
#include <vector>

namespace oreflow::textures {

// Co-occurrence texture of the bands of a Haar wavelet transform. For each scale, finest first: the
// approximation, then the detail across, down and diagonal; for each of those: energy, entropy,
// inertia and correlation. Empty where the frame's region is too small for the coarsest scale.
std::optional<std::vector<double>> wavelet_glcm(const Frame& frame, int scales, int levels);

}  // namespace oreflow::textures
