#include "overlap/overlap.hpp"

#include <algorithm>
#include <map>
#include <opencv2/core.hpp>

namespace oreflow::overlap {

std::vector<int> label_areas(const cv::Mat& labels) {
  CV_Assert(labels.type() == CV_16U);
  std::vector<int> areas(1);
  for (int y = 0; y < labels.rows; ++y)
    for (int x = 0; x < labels.cols; ++x) {
      const std::size_t label = labels.at<std::uint16_t>(y, x);
      if (label >= areas.size()) areas.resize(label + 1);
      ++areas[label];
    }
  return areas;
}

std::vector<double> best_overlaps(const cv::Mat& labels, const cv::Mat& truth) {
  CV_Assert(labels.size() == truth.size());
  const std::vector<int> areas = label_areas(labels);
  const std::vector<int> true_areas = label_areas(truth);
  std::vector<std::map<int, int>> shared(true_areas.size());
  for (int y = 0; y < labels.rows; ++y)
    for (int x = 0; x < labels.cols; ++x) {
      const int label = labels.at<std::uint16_t>(y, x);
      const int true_label = truth.at<std::uint16_t>(y, x);
      if (label != 0 && true_label != 0) ++shared[true_label][label];
    }
  std::vector<double> overlaps;
  for (std::size_t true_label = 1; true_label < true_areas.size(); ++true_label) {
    if (true_areas[true_label] == 0) continue;
    double best = 0;
    for (const auto& [label, pixels] : shared[true_label])
      best = std::max(best, static_cast<double>(pixels) / (areas[label] + true_areas[true_label] - pixels));
    overlaps.push_back(best);
  }
  return overlaps;
}

double average_precision(const cv::Mat& labels, const cv::Mat& truth) {
  const std::vector<double> overlaps = best_overlaps(labels, truth);
  const std::vector<int> areas = label_areas(labels);
  const auto objects = static_cast<double>(std::ssize(overlaps) + std::ssize(areas) - 1 -
                                           std::count(areas.begin() + 1, areas.end(), 0));
  if (objects == 0) return 1;
  double sum = 0;
  for (int percent = 50; percent < 100; percent += 5) {
    const auto matches = static_cast<double>(std::count_if(
        overlaps.begin(), overlaps.end(), [&](double iou) { return iou > 0.5 && iou >= percent / 100.0; }));
    sum += matches / (objects - matches);
  }
  return sum / 10;
}

}  // namespace oreflow::overlap
