#include "support/segmentation_scores.hpp"

#include <fstream>
#include <sstream>

#include "overlap/overlap.hpp"

namespace oreflow::testing {

std::vector<int> label_areas(const cv::Mat& labels) { return overlap::label_areas(labels); }

double average_precision(const cv::Mat& labels, const cv::Mat& truth) {
  return overlap::average_precision(labels, truth);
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
  const std::vector<double> overlaps = overlap::best_overlaps(labels, ellipse);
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
