#include "hough.hpp"

#include <algorithm>

#include "hough_circles.hpp"
#include "hough_ellipse.hpp"

namespace oreflow::paper_segmenters {
namespace {

// Calls `visit` with each of the ellipse's pixels in the picture.
template <class Visit>
void for_each_pixel(const Ellipse& ellipse, Labels& labels, const Visit& visit) {
  const float major2 = ellipse.semi_major * ellipse.semi_major;
  const float minor2 = ellipse.semi_minor * ellipse.semi_minor;
  const auto [cosine, sine] = ellipse.axis;
  const float half_height2 = major2 * sine * sine + minor2 * cosine * cosine;
  const float half_height = std::sqrt(half_height2);
  const float slant = (major2 - minor2) * sine * cosine / half_height2;
  const int bottom = std::min(cvFloor(ellipse.centre.y + half_height), labels.rows - 1);
  for (int y = std::max(cvCeil(ellipse.centre.y - half_height), 0); y <= bottom; ++y) {
    const float down = y - ellipse.centre.y;
    const float middle = ellipse.centre.x + slant * down;
    const float half_width =
        std::sqrt(major2 * minor2 * std::max(half_height2 - down * down, 0.0F)) / half_height2;
    const int right = std::min(cvFloor(middle + half_width), labels.cols - 1);
    uint16_t* row = labels[y];
    for (int x = std::max(cvCeil(middle - half_width), 0); x <= right; ++x) visit(row[x]);
  }
}

double share_taken(const Ellipse& ellipse, Labels& labels) {
  int area = 0;
  int taken = 0;
  for_each_pixel(ellipse, labels, [&](uint16_t label) { ++area, taken += static_cast<int>(label != 0); });
  return area == 0 ? 1 : static_cast<double>(taken) / area;
}

}  // namespace

Bubbles hough_bubbles(const Frame& frame, double edge_threshold) {
  constexpr int kMaxRadiusPx = 120;
  constexpr size_t kMaxCentres = 4000;  // bounds the time that any picture takes
  constexpr int kMinVotes = 10;
  const WorkingPicture picture(frame);
  const Edges edges = find_edges(blurred(picture.gray, 0.6), picture.mask, edge_threshold);
  std::vector<cv::Point> centres = circle_centres(edges, kMaxRadiusPx);
  centres.resize(std::min(centres.size(), kMaxCentres));

  // A later centre or ellipse that lies on an earlier ellipse is the same bubble, or a rider on it.
  constexpr double kMaxOverlap = 0.4;
  Labels labels(picture.gray.size(), 0);
  uint16_t count = 0;
  for (const cv::Point centre : centres) {
    if (labels(centre) != 0) continue;
    const std::optional<Ellipse> ellipse = vote_ellipse(rim_points(edges, centre, kMaxRadiusPx));
    if (!ellipse || ellipse->votes < kMinVotes || share_taken(*ellipse, labels) > kMaxOverlap) continue;
    ++count;
    for_each_pixel(*ellipse, labels, [&](uint16_t& label) { label = label != 0 ? label : count; });
  }
  labels.setTo(0, ~picture.mask);
  return to_bubbles(frame, labels, picture.level);
}

}  // namespace oreflow::paper_segmenters
