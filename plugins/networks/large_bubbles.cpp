#include "large_bubbles.hpp"

#include <algorithm>

namespace oreflow::networks {
namespace {

constexpr double kLargeBubblePx = 160;
constexpr double kLargeAreaPx = CV_PI / 4 * kLargeBubblePx * kLargeBubblePx / (kCoarseStep * kCoarseStep);
constexpr double kRimPx = 8;

// In the copy, a patch of fine froth can pass for one bubble, as can all the froth in a round hood.
struct Candidate {
  int summit = 0;
  int samples = 0;
  double agreement = 0;      // sum of the products of both sizes' directions
  int in_small_bubbles = 0;  // samples, by the full size; counted only where there is doubt

  bool is_confirmed() const { return agreement > 0.4 * samples; }
  bool is_clear() const { return summit > 0.8 * BubbleFields::kTop; }
  // The full size is lost inside a very large bubble, and then need only find few small ones there.
  bool is_one_bubble() const { return is_confirmed() || (is_clear() && in_small_bubbles < 0.35 * samples); }
};

cv::Point middle_of(cv::Point coarse) { return coarse * kCoarseStep + cv::Point(1, 1); }

}  // namespace

void adopt_large_bubbles(const BubbleFields& coarse, const Decoding& decoding, BubbleFields& fields) {
  const Labelling found = decode(coarse, decoding);
  std::vector<Candidate> candidates(found.areas_px.size());
  const auto for_each_large = [&](const auto& visit) {
    for (int y = 0; y < found.labels.rows; ++y)
      for (int x = 0; x < found.labels.cols; ++x)
        if (const int label = found.labels(y, x); found.areas_px[label] >= kLargeAreaPx)
          visit(candidates[label], cv::Point(x, y));
  };

  for_each_large([&](Candidate& candidate, cv::Point at) {
    constexpr double kUnit = BubbleFields::kUnit;
    const cv::Point middle = middle_of(at);
    candidate.summit = std::max<int>(candidate.summit, coarse.height(at));
    ++candidate.samples;
    candidate.agreement +=
        (fields.right(middle) * coarse.right(at) + fields.down(middle) * coarse.down(at)) / (kUnit * kUnit);
  });
  if (std::ranges::any_of(candidates,
                          [](const Candidate& one) { return one.is_clear() && !one.is_confirmed(); })) {
    const Labelling parts = decode(fields, decoding);
    for_each_large([&](Candidate& candidate, cv::Point at) {
      const int part_px = parts.areas_px[parts.labels(middle_of(at))];
      const int whole_px = candidate.samples * kCoarseStep * kCoarseStep;
      candidate.in_small_bubbles += part_px > 0 && part_px < whole_px / 8 ? 1 : 0;
    });
  }
  for_each_large([&](const Candidate& candidate, cv::Point at) {
    if (!candidate.is_one_bubble()) return;
    const double radius_px = kCoarseStep * std::sqrt(candidate.samples / CV_PI);
    const bool on_rim = coarse.height(at) * radius_px < kRimPx * BubbleFields::kTop;
    const cv::Point corner = at * kCoarseStep;
    for (int y = corner.y; y < corner.y + kCoarseStep; ++y)
      for (int x = corner.x; x < corner.x + kCoarseStep; ++x) {
        if (on_rim && fields.height(y, x) != 0) continue;
        fields.height(y, x) = coarse.height(at);
        fields.right(y, x) = coarse.right(at);
        fields.down(y, x) = coarse.down(at);
      }
  });
}

}  // namespace oreflow::networks
