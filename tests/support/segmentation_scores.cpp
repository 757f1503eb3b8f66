#include "support/segmentation_scores.hpp"

#include <algorithm>
#include <fstream>
#include <sstream>

namespace oreflow::testing {
namespace {

// The best IoU that each true bubble has with any label. Past a half, no label can match two.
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

}  // namespace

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

double average_precision(const cv::Mat& labels, const cv::Mat& truth) {
  const std::vector<double> overlaps = best_overlaps(labels, truth);
  const std::vector<int> areas = label_areas(labels);
  const double bubbles = overlaps.size() + areas.size() - 1 - std::count(areas.begin() + 1, areas.end(), 0);
  if (bubbles == 0) return 1;
  double sum = 0;
  for (int percent = 50; percent < 100; percent += 5) {
    const auto matches = std::count_if(overlaps.begin(), overlaps.end(),
                                       [&](double iou) { return iou > 0.5 && iou >= percent / 100.0; });
    sum += matches / (bubbles - matches);
  }
  return sum / 10;
}

bool is_recovered(const cv::Mat& labels, const cv::Rect& box) {
  cv::Mat ellipse = cv::Mat::zeros(labels.size(), CV_16U);
  const cv::Rect visible = box & cv::Rect({}, labels.size());
  for (int y = visible.y; y < visible.br().y; ++y)
    for (int x = visible.x; x < visible.br().x; ++x) {
      const cv::Point2d from_centre((x + 0.5 - box.x) / box.width - 0.5,
                                    (y + 0.5 - box.y) / box.height - 0.5);
      ellipse.at<std::uint16_t>(y, x) = from_centre.dot(from_centre) <= 0.25 ? 1 : 0;
    }
  const std::vector<double> overlaps = best_overlaps(labels, ellipse);
  return !overlaps.empty() && overlaps.front() >= 0.6;
}

std::map<std::string, std::vector<cv::Rect>> read_bubble_boxes(const std::filesystem::path& path) {
  std::ifstream file(path);
  std::string line;
  if (!std::getline(file, line)) throw std::runtime_error("cannot read " + path.string());
  std::map<std::string, std::vector<cv::Rect>> boxes;
  while (std::getline(file, line)) {
    std::istringstream row(line);
    std::string frame;
    cv::Point first;
    cv::Point last;
    char comma = 0;
    if (!(std::getline(row, frame, ',') >> first.x >> comma >> first.y >> comma >> last.x >> comma >> last.y))
      throw std::runtime_error(path.string() + " has a row that is no box: " + line);
    boxes[frame].emplace_back(first, last);
  }
  return boxes;
}

}  // namespace oreflow::testing
