#pragma once

#include <opencv2/core/mat.hpp>

namespace oreflow::frothsim {

/// Floats that a row needs past its end, so that whole vectors can be loaded and stored.
inline constexpr int kRowSlack = 16;

/// Noise with mean 0 and deviation 1 that repeats every kTile pixels. Each tile runs on for
/// kRowSlack + 1 columns and one row.
struct Textures {
  static constexpr int kTile = 256;
  cv::Mat1f white;   ///< independent pixels
  cv::Mat1f grain;   ///< mineral particles
  cv::Mat1f blotch;  ///< ragged patches
  cv::Mat1f swell;   ///< smooth waves
  cv::Mat1f wet;     ///< beads of liquid
};

const Textures& textures();

}  // namespace oreflow::frothsim
