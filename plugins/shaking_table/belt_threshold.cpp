#include "belt_threshold.hpp"

#include "pieces.hpp"

namespace oreflow::shaking_table {
namespace {

constexpr int kWorkingWidth = 320;

// The belt is a notch in the bright area, which the convex hull closes.
cv::Mat find_deck(const cv::Mat& gray) {
  // Roots, or glare and uneven light would draw the threshold into the deck's own range.
  cv::Mat roots;
  gray.convertTo(roots, CV_32F, 255);
  cv::sqrt(roots, roots);
  roots.convertTo(roots, CV_8U);
  cv::Mat bright;
  cv::threshold(roots, bright, 0, 255, cv::THRESH_OTSU);
  std::vector<cv::Point> hull = largest_outline(bright);
  if (!hull.empty()) cv::convexHull(std::vector(hull), hull);
  return filled(hull, gray.size());
}

// Each pixel's brightness, over that of the deck nearby. It is blurred within the mask only.
cv::Mat relative_to(const cv::Mat& gray, const cv::Mat& mask) {
  const cv::Size reach(kWorkingWidth / 3, kWorkingWidth / 12);
  cv::Mat sums;
  cv::Mat counts;
  cv::boxFilter(gray & mask, sums, CV_32F, reach);
  cv::boxFilter(mask, counts, CV_32F, reach);
  cv::Mat relative;
  cv::multiply(gray, counts, relative, 1.0 / 255, CV_32F);
  return relative / cv::max(sums, 1e-3);
}

}  // namespace

Zones threshold_zones(const Frame& frame, double darkness) {
  const double scale = std::min(1.0, static_cast<double>(kWorkingWidth) / frame.size().width);
  const cv::Size size(cvRound(scale * frame.size().width), std::max(cvRound(scale * frame.size().height), 1));
  cv::Mat gray;
  cv::resize(frame.gray(), gray, size, 0, 0, cv::INTER_AREA);
  cv::medianBlur(gray, gray, 3);
  cv::Mat deck;
  if (frame.mask().empty())
    deck = find_deck(gray);
  else
    cv::resize(frame.mask() != 0, deck, size, 0, 0, cv::INTER_NEAREST_EXACT);

  // The first pass finds the belt's core. The second cuts halfway between it and the water.
  const cv::Mat riffles = cv::Mat::ones(1, 5, CV_8U);
  cv::Mat belt = cv::Mat::zeros(size, CV_8U);
  double level = darkness;
  for (int pass = 0; pass < 2; ++pass) {
    const cv::Mat relative = relative_to(gray, deck & ~belt);
    if (pass > 0) level = std::min(darkness, (cv::mean(relative, belt)[0] + 1) / 2);
    cv::morphologyEx((relative < level) & deck, belt, cv::MORPH_OPEN, riffles);
    belt = largest_piece(belt);
  }

  cv::Mat labels = deck & Zones::kWater;
  labels.setTo(Zones::kBelt, belt);
  cv::resize(labels, labels, frame.size(), 0, 0, cv::INTER_NEAREST_EXACT);
  return {labels};
}

}  // namespace oreflow::shaking_table
