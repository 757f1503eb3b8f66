#pragma once

#include <oreflow/frame.hpp>
#include <vector>

namespace oreflow::appearance {

// A picture of ln(grey / median grey), which a change of light leaves as it is.
// It is NaN outside the region, so whatever is computed from such a pixel is NaN too.
class Shading {
 public:
  // Floats of NaN after each row, so that a kernel may read whole vectors.
  static constexpr int kPadding = 16;

  // At half the frame's resolution. The brightest `highlights` of the region are cut down to the grey
  // level below them: more light burns them out, and they then look the same with and without it.
  Shading(const Frame& frame, double highlights);
  // The means of 2×2 blocks. An odd last row or column is left out.
  Shading halved() const;

  cv::Size size() const { return size_; }  // may be empty
  const float* row(int y) const { return values_[y]; }

 private:
  explicit Shading(cv::Size size);

  cv::Size size_;
  cv::Mat_<float> values_;
};

}  // namespace oreflow::appearance
