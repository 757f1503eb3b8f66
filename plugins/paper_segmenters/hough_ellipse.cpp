#include "hough_ellipse.hpp"

#include <array>
#include <numbers>

namespace oreflow::paper_segmenters {
namespace {

const std::array<cv::Point2f, kRays> kDirections = [] {
  std::array<cv::Point2f, kRays> directions;
  for (int ray = 0; ray < kRays; ++ray) {
    const double angle = 2 * std::numbers::pi * ray / kRays;
    directions[ray] = cv::Point2d(std::cos(angle), std::sin(angle));
  }
  return directions;
}();

// A wall is a valley: the darkest pixel between an edge that falls away from the centre and the next that
// rises.
std::optional<EdgePoint> find_wall(const Edges& edges, cv::Point2f centre, cv::Point2f direction,
                                   int max_radius) {
  constexpr float kFalling = -0.3F;  // the cosine between the ray and the gradient
  constexpr int kHalfWallPx = 4;
  const auto pixel_at = [&](int radius) { return cv::Point(centre + direction * radius); };
  int fall_radius = 0;
  cv::Point2f inward;
  for (int radius = 1; radius <= max_radius; ++radius) {
    const int met = edges.at(pixel_at(radius));
    if (met == Edges::kNone) continue;
    if (met == Edges::kOutside) break;
    const cv::Point2f uphill = edges.points[met].uphill;
    const float rise = uphill.dot(direction);
    if (rise < kFalling) {
      fall_radius = radius;
      inward = uphill;
    } else if (rise > 0 && fall_radius > 0) {
      int darkest = radius;
      int least = INT_MAX;
      for (int nearer = radius; nearer >= std::max(fall_radius, radius - kHalfWallPx); --nearer) {
        const int gray = edges.gray(pixel_at(nearer));
        darkest = gray < least ? nearer : darkest;
        least = std::min(least, gray);
      }
      // A distant fall was the edge of the highlight, which says little about the wall's direction.
      const bool narrow = radius - fall_radius <= 2 * kHalfWallPx;
      return EdgePoint{centre + direction * darkest, narrow ? inward : -uphill};
    }
  }
  return std::nullopt;
}

// Sets the minor axis and the votes. Equation 16, with the signed angle of the axis.
void vote_minor_axis(std::span<const EdgePoint> rim, Ellipse& ellipse) {
  constexpr int kMaxBins = 16;  // of the minor axis over the major; none is under a pixel wide
  constexpr double kFlattest = 0.65;
  const int bins = std::clamp(cvRound(ellipse.semi_major), 6, kMaxBins);
  std::array<int, kMaxBins + 3> votes{};
  std::array<float, kMaxBins + 3> sums{};
  int at_ends = 0;
  const cv::Point2f axis = ellipse.axis / ellipse.semi_major;
  for (const EdgePoint& point : rim) {
    const cv::Point2f offset = point.at - ellipse.centre;
    const float along = offset.dot(axis);
    const float across = offset.x * axis.y - offset.y * axis.x;
    // Near the ends, any minor axis fits.
    const bool near_end = along * along > 0.85F;
    at_ends += static_cast<int>(near_end && along * along + across * across < 1.15F);
    const float ratio = near_end ? 0 : std::sqrt(across * across / (1 - along * along));
    const int bin = static_cast<int>(std::min(ratio * bins + 0.5F, bins + 2.0F));
    ++votes[bin];
    sums[bin] += ratio;
  }
  for (int bin = cvRound(bins * kFlattest); bin <= bins; ++bin) {
    const int near = votes[bin - 1] + votes[bin] + votes[bin + 1];
    if (near == 0 || near + at_ends < ellipse.votes) continue;
    ellipse.votes = near + at_ends;
    ellipse.semi_minor = ellipse.semi_major * (sums[bin - 1] + sums[bin] + sums[bin + 1]) / near;
  }
}

}  // namespace

std::vector<EdgePoint> rim_points(const Edges& edges, cv::Point centre, int max_radius) {
  std::vector<EdgePoint> rim;
  rim.reserve(kRays);
  for (const cv::Point2f direction : kDirections)
    if (const auto wall = find_wall(edges, centre, direction, max_radius)) rim.push_back(*wall);
  return rim;
}

std::optional<Ellipse> vote_ellipse(std::span<const EdgePoint> rim) {
  constexpr float kAlongAxis = 0.96F;  // the cosine between the axis and the gradients at its ends
  constexpr float kMinAxisPx = 3;
  std::optional<Ellipse> best;
  for (size_t i = 0; i < rim.size(); ++i)
    for (size_t j = i + 1; j < rim.size(); ++j) {
      const cv::Point2f chord = rim[j].at - rim[i].at;
      const float length = std::sqrt(chord.dot(chord));
      const float alignment = std::min(chord.dot(rim[i].uphill), -chord.dot(rim[j].uphill));
      if (alignment < kAlongAxis * length || length < kMinAxisPx) continue;
      Ellipse ellipse{
          .centre = (rim[i].at + rim[j].at) / 2, .axis = chord / length, .semi_major = length / 2};
      vote_minor_axis(rim, ellipse);
      if (ellipse.votes > (best ? best->votes : 0)) best = ellipse;
    }
  return best;
}

}  // namespace oreflow::paper_segmenters
