#include "hough_circles.hpp"

#include <algorithm>
#include <opencv2/imgproc.hpp>

namespace oreflow::paper_segmenters {
namespace {

// A line of votes ends at the first edge that faces it, which is beyond the centre of its own bubble.
// That keeps fine froth, which has the most edges, from costing the most.
Labels cast_votes(const Edges& edges, int max_radius) {
  constexpr float kFacing = -0.5F;
  Labels votes(edges.map.size(), 0);
  for (size_t i = Edges::kFirstPoint; i < edges.points.size(); ++i) {
    const EdgePoint& voter = edges.points[i];
    cv::Point2f at = voter.at;
    for (int radius = 0; radius < max_radius; ++radius) {
      at += voter.uphill;
      const cv::Point pixel(cvRound(at.x), cvRound(at.y));
      const int met = edges.at(pixel);
      if (met == Edges::kOutside || edges.points[met].uphill.dot(voter.uphill) < kFacing) break;
      ++votes(pixel);
    }
  }
  return votes;
}

}  // namespace

std::vector<cv::Point> circle_centres(const Edges& edges, int max_radius) {
  constexpr int kMinVotes = 45;  // in 3×3 pixels
  Labels votes;
  Labels highest;
  cv::boxFilter(cast_votes(edges, max_radius), votes, CV_16U, {3, 3}, {-1, -1}, false);
  cv::dilate(votes, highest, Gray(5, 5, 1));
  std::vector<cv::Point> centres;
  cv::findNonZero((votes >= highest) & (votes >= kMinVotes), centres);
  std::erase_if(centres, [&](cv::Point centre) { return edges.map(centre) == Edges::kOutside; });
  std::ranges::stable_sort(centres, std::greater(), [&](cv::Point centre) { return votes(centre); });
  return centres;
}

}  // namespace oreflow::paper_segmenters
