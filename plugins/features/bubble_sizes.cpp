#include "bubble_sizes.hpp"

#include <algorithm>
#include <numbers>
#include <opencv2/imgproc.hpp>

#include "glcm/mask_scan.hpp"
#include "label_census.hpp"

namespace oreflow::features {
namespace {

using std::numbers::pi;

struct Bubble {
  double diameter_px;
  double weight;
};

// By label, the chord that the picture's border cuts from the bubble.
std::vector<double> picture_contact(const cv::Mat_<uint16_t>& labels, int count) {
  std::vector<cv::Point2d> touched_px(count + 1);
  for (const int y : {0, labels.rows - 1})
    for (int x = 0; x < labels.cols; ++x) ++touched_px[labels(y, x)].x;
  for (const int x : {0, labels.cols - 1})
    for (int y = 0; y < labels.rows; ++y) ++touched_px[labels(y, x)].y;
  // In a corner, two cuts take more than their hypotenuse would and less than their sum.
  std::vector<double> contact_px(count + 1);
  std::ranges::transform(touched_px, contact_px.begin(),
                         [](cv::Point2d cut) { return std::sqrt(cut.dot(cut) + cut.x * cut.y); });
  return contact_px;
}

// Adds the length of the region's border that each bubble touches, and gives the sum over the bubbles.
double add_region_contact(const cv::Mat_<uint16_t>& labels, const cv::Mat& mask,
                          std::vector<double>& contact_px) {
  constexpr double kLengthPerPixel = pi / (2 * std::numbers::sqrt2);  // of a digital line, over all slopes
  cv::Mat inner;
  cv::erode(mask, inner, cv::getStructuringElement(cv::MORPH_CROSS, {3, 3}), {-1, -1}, 1,
            cv::BORDER_REPLICATE | cv::BORDER_ISOLATED);
  cv::compare(inner, 0, inner, cv::CMP_EQ);
  cv::min(inner, mask, inner);
  double total_px = 0;
  for (int y = 0; y < inner.rows; ++y) {
    const uint8_t* row = inner.ptr(y);
    for (int x = next_inside(row, 0, inner.cols); x < inner.cols; x = next_inside(row, x + 1, inner.cols)) {
      if (labels(y, x) == 0) continue;
      contact_px[labels(y, x)] += kLengthPerPixel;
      total_px += kLengthPerPixel;
    }
  }
  return total_px;
}

// The share of a disc that a segment of this area and chord is. The formula is exact for a whole disc
// and a half, and within 0.03 elsewhere. A sliver says little about its disc, so the share has a floor.
double share_in_view(double area_px2, double chord_px) {
  constexpr double kLeastShare = 0.25;
  const double flatness = pi / 8 * chord_px * chord_px / area_px2;
  return std::max(1 / (1 + flatness * flatness), kLeastShare);
}

// Of bubbles in ascending order. Each stands at the middle of its weight, with straight lines between.
double quantile(const std::vector<Bubble>& bubbles, double weight_below) {
  double position = bubbles.front().weight / 2;
  if (weight_below <= position) return bubbles.front().diameter_px;
  for (size_t i = 1; i < bubbles.size(); ++i) {
    const double step = (bubbles[i - 1].weight + bubbles[i].weight) / 2;
    if (weight_below <= position + step)
      return std::lerp(bubbles[i - 1].diameter_px, bubbles[i].diameter_px, (weight_below - position) / step);
    position += step;
  }
  return bubbles.back().diameter_px;
}

// Of bubbles in ascending order.
std::vector<double> histogram(const std::vector<Bubble>& bubbles, double total_weight) {
  std::vector<double> shares(BubbleSizes::kBins);
  size_t bin = 0;
  double squared_edge = 8;
  for (const Bubble& bubble : bubbles) {
    for (; bin + 1 < shares.size() && bubble.diameter_px * bubble.diameter_px >= squared_edge; ++bin)
      squared_edge *= 2;
    shares[bin] += bubble.weight;
  }
  for (double& share : shares) share /= total_weight;
  return shares;
}

}  // namespace

BubbleSizes measure_bubbles(const cv::Mat& labels, int count, const cv::Mat& mask) {
  cv::Mat inside;
  if (mask.empty())
    inside = labels;
  else
    labels.copyTo(inside, mask);
  const LabelCensus census = take_census(inside, count);
  std::vector<double> contact_px = picture_contact(inside, count);
  double outline_px = pi / 4 * static_cast<double>(census.crossings);  // Cauchy-Crofton, two directions
  if (!mask.empty()) outline_px -= add_region_contact(inside, mask, contact_px);

  // No bubble is completed past the size of the picture.
  const double largest_px2 = static_cast<double>(labels.total());
  std::vector<Bubble> bubbles;
  bubbles.reserve(count);
  double total_weight = 0;
  double total_area_px2 = 0;
  double area_times_diameter = 0;
  for (int label = 1; label <= count; ++label) {
    const double area_px2 = census.area_px[label];
    if (area_px2 == 0) continue;
    const double whole_px2 = std::min(area_px2 / share_in_view(area_px2, contact_px[label]), largest_px2);
    const Bubble bubble{2 * std::sqrt(whole_px2 / pi), area_px2 / whole_px2};
    bubbles.push_back(bubble);
    total_weight += bubble.weight;
    total_area_px2 += area_px2;
    area_times_diameter += area_px2 * bubble.diameter_px;
  }
  if (bubbles.empty()) return {};

  std::ranges::sort(bubbles, {}, &Bubble::diameter_px);
  return {.count = static_cast<int>(bubbles.size()),
          .d10_px = quantile(bubbles, 0.1 * total_weight),
          .d50_px = quantile(bubbles, 0.5 * total_weight),
          .d90_px = quantile(bubbles, 0.9 * total_weight),
          .d32_px = area_times_diameter / total_area_px2,  // the weighted sum of d³ over that of d²
          .mean_area_px2 = total_area_px2 / total_weight,
          .mean_perimeter_px = outline_px > 0 ? outline_px / total_weight : NAN,
          .histogram = histogram(bubbles, total_weight)};
}

}  // namespace oreflow::features
