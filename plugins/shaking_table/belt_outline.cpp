#include "belt_outline.hpp"

#include <algorithm>
#include <numbers>
#include <opencv2/imgproc.hpp>

#include "pieces.hpp"

namespace oreflow::shaking_table {
namespace {

using Points = std::vector<cv::Point2d>;
constexpr std::size_t kFewestPoints = 8;

// x = start + run × y
struct Line {
  double start = 0;
  double run = 0;

  cv::Point2d at(double y) const { return {start + run * y, y}; }
  double miss(cv::Point2d point) const { return std::abs(point.x - at(point.y).x); }
};

Line least_squares(const Points& points) {
  cv::Matx22d normal;
  cv::Vec2d moments;
  for (const cv::Point2d point : points) {
    normal += cv::Matx22d(1, point.y, point.y, point.y * point.y);
    moments += cv::Vec2d(point.x, point.x * point.y);
  }
  const cv::Vec2d solved = normal.solve(moments, cv::DECOMP_LU);
  return {solved[0], solved[1]};
}

// The distance from the line that this share of the points keeps within.
double miss_quantile(const Points& points, const Line& line, double share) {
  std::vector<double> misses(points.size());
  std::ranges::transform(points, misses.begin(), [&](cv::Point2d point) { return line.miss(point); });
  const auto at = misses.begin() + static_cast<long>(share * static_cast<double>(misses.size()));
  std::nth_element(misses.begin(), at, misses.end());
  return *at;
}

// Glare bites pieces out of an edge, so points far from the line are left out.
Line fit_line(const Points& points, const char* what) {
  if (points.size() < kFewestPoints) throw std::runtime_error(std::string(what) + " is not in view");
  Line line = least_squares(points);
  for (int pass = 0; pass < 4; ++pass) {
    const double limit = std::max(3 * miss_quantile(points, line, 0.5), 1.0);
    Points near = points;
    std::erase_if(near, [&](cv::Point2d point) { return line.miss(point) > limit; });
    line = least_squares(near);
  }
  return line;
}

// In each of those rows, the outer side of the mask's first or last pixel.
Points border(const cv::Mat1b& mask, cv::Range rows, bool last) {
  Points points;
  for (int y = rows.start; y < rows.end; ++y) {
    const int step = last ? -1 : 1;
    int x = last ? mask.cols - 1 : 0;
    while (x >= 0 && x < mask.cols && mask(y, x) == 0) x += step;
    if (x >= 0 && x < mask.cols) points.emplace_back(x - 0.5 * step, y);
  }
  return points;
}

cv::Range part(int start, int length, double from, double to) {
  return {start + cvRound(from * length), start + cvRound(to * length)};
}

// `bottom` has x and y exchanged.
cv::Point2d foot(const Line& side, const Line& bottom) {
  return side.at((bottom.start + bottom.run * side.start) / (1 - bottom.run * side.run));
}

}  // namespace

double BeltOutline::angle_deg() const {
  const cv::Point2d left = left_foot - left_top;
  const cv::Point2d right = right_foot - right_top;
  return std::atan2(right.cross(left), left.dot(right)) * 180 / std::numbers::pi;
}

void BeltOutline::draw(cv::Mat& canvas) const {
  const int thickness = std::max(canvas.cols / 400, 1);
  cv::line(canvas, corner, left_foot, {255, 255, 0}, thickness, cv::LINE_AA);
  cv::line(canvas, left_top, left_foot, {0, 255, 255}, thickness, cv::LINE_AA);
  cv::line(canvas, right_top, right_foot, {0, 255, 255}, thickness, cv::LINE_AA);
}

BeltOutline trace_belt(const cv::Mat& zones) {
  constexpr double kLeastRatio = 0.004;
  const cv::Mat deck = largest_piece(zones != Zones::kOffDeck);
  const cv::Mat belt = largest_piece((zones == Zones::kBelt) & deck);
  const double water_px = cv::countNonZero((zones == Zones::kWater) & deck);
  if (water_px == 0) throw std::runtime_error("no clear water is in view");
  const double area_ratio = cv::countNonZero(belt) / water_px;
  if (area_ratio < kLeastRatio) throw std::runtime_error("no ore belt is in view");

  // Corners and tips are rounded, so each line is fitted without its ends.
  const cv::Rect table = cv::boundingRect(deck);
  const cv::Rect box = cv::boundingRect(belt);
  const Line side = fit_line(border(deck, part(table.y, table.height, 0.2, 0.85), false), "the deck");
  const Line bottom = fit_line(border(deck.t(), part(table.x, table.width, 0.15, 0.85), true), "the deck");
  const cv::Range rows = part(box.y, box.height, 0.08, 0.96);
  const Points left_points = border(belt, rows, false);
  const Points right_points = border(belt, rows, true);
  const Line left = fit_line(left_points, "the belt's edge");
  const Line right = fit_line(right_points, "the belt's edge");

  // Where the edges meet on the deck, the belt ends there: glare easily hides its thin tip.
  const double meeting = (right.start - left.start) / (left.run - right.run);
  const double top = meeting >= table.y && meeting < box.y + 0.2 * box.height ? meeting : box.y - 0.5;
  BeltOutline outline{foot(side, bottom), left.at(top),        foot(left, bottom),
                      right.at(top),      foot(right, bottom), area_ratio};
  if (std::min(outline.left_foot.y, outline.right_foot.y) > box.y + 1.15 * box.height)
    throw std::runtime_error("the belt does not reach the deck's lower edge");
  outline.scatter = std::max(miss_quantile(left_points, left, 0.7), miss_quantile(right_points, right, 0.7)) /
                    cv::norm(outline.right_foot - outline.left_foot);
  return outline;
}

}  // namespace oreflow::shaking_table
