#pragma once

#include <optional>
#include <span>

#include "edges.hpp"

namespace oreflow::paper_segmenters {

struct Ellipse {
  cv::Point2f centre;
  cv::Point2f axis;  // the major axis's direction: the cosine and sine of its angle, with their signs
  float semi_major = 0;
  float semi_minor = 0;
  int votes = 0;  // rim points that lie on it
};

inline constexpr int kRays = 24;

// Where each of kRays rays from a centre meets the bubble's wall, for those that do, in turn.
std::vector<EdgePoint> rim_points(const Edges& edges, cv::Point centre, int max_radius);

// Xie and Ji's transform: each pair of rim points that can be the ends of a major axis fixes all but the
// minor axis, for which the other points vote. Gives the ellipse with the most votes.
std::optional<Ellipse> vote_ellipse(std::span<const EdgePoint> rim);

}  // namespace oreflow::paper_segmenters
