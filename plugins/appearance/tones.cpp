#include "tones.hpp"

#include <algorithm>
#include <numeric>

namespace oreflow::appearance {

Tones::Tones(const Frame& frame) {
  const cv::Mat& gray = frame.gray();
  std::array<int, kLevels> counts{};
  sample_region(frame, [&](int y, int x) { ++counts[gray.ptr(y)[x]]; });
  std::partial_sum(counts.begin(), counts.end(), darker_.begin() + 1);
  const double total = std::max(darker_.back(), 1.0);
  for (double& share : darker_) share /= total;
}

double Tones::quantile(double rank) const {
  for (int gray = 0; gray < kLevels; ++gray)
    if (darker_[gray + 1] >= rank && darker_[gray + 1] > darker_[gray])
      return gray - 0.5 + share_between(gray, 0, rank);
  return kLevels - 1;
}

double Tones::share_between(int gray, double from_rank, double to_rank) const {
  const double overlap = std::min(to_rank, darker_[gray + 1]) - std::max(from_rank, darker_[gray]);
  return overlap > 0 ? overlap / (darker_[gray + 1] - darker_[gray]) : 0;
}

}  // namespace oreflow::appearance
