#include "pixel_graph.hpp"

#include <cmath>
#include <opencv2/imgproc.hpp>

namespace oreflow::textures {
namespace {

std::vector<cv::Point> neighbours(int radius, int frames_apart) {
  std::vector<cv::Point> offsets;
  for (int y = -radius; y <= radius; ++y) {
    for (int x = -radius; x <= radius; ++x) {
      const int squared = x * x + y * y + frames_apart * frames_apart;
      if (squared > 0 && squared <= radius * radius) offsets.emplace_back(x, y);
    }
  }
  return offsets;
}

void describe(const cv::Mat& degrees, const cv::Mat& counted, int links, std::vector<double>& values) {
  cv::Mat1f counts;
  cv::calcHist(std::vector{degrees}, {0}, counted, counts, {links + 1}, {0, static_cast<float>(links + 1)});
  const double total = cv::sum(counts)[0];
  double mean = 0;
  double energy = 0;
  double entropy = 0;
  for (int degree = 0; degree <= links; ++degree) {
    const double p = counts(degree) / total;
    mean += p * degree / links;
    energy += p * p;
    if (p > 0) entropy -= p * std::log(p);
  }
  values.insert(values.end(), {mean, energy, entropy});
}

}  // namespace

std::optional<std::vector<double>> degree_measures(const cv::Mat& gray, const cv::Mat& before,
                                                   const cv::Mat& mask, int radius,
                                                   const std::vector<int>& thresholds) {
  const cv::Rect inner(radius, radius, gray.cols - 2 * radius, gray.rows - 2 * radius);
  if (inner.empty()) return std::nullopt;
  cv::Mat counted;
  if (!mask.empty()) {
    cv::erode(mask, counted, cv::Mat(), {-1, -1}, radius);
    counted = counted(inner);
    if (cv::countNonZero(counted) == 0) return std::nullopt;
  }

  std::vector<double> values;
  for (const int frames_apart : {0, 1}) {
    const std::vector<cv::Point> offsets = neighbours(radius, frames_apart);
    std::vector<cv::Mat> degrees(thresholds.size());
    for (cv::Mat& degree : degrees) degree = cv::Mat::zeros(inner.size(), CV_8U);
    cv::Mat difference;
    cv::Mat linked;
    for (const cv::Point offset : offsets) {
      cv::absdiff(gray(inner), (frames_apart == 0 ? gray : before)(inner + offset), difference);
      for (std::size_t i = 0; i < thresholds.size(); ++i) {
        cv::threshold(difference, linked, thresholds[i], 1, cv::THRESH_BINARY_INV);
        degrees[i] += linked;
      }
    }
    for (const cv::Mat& degree : degrees) describe(degree, counted, static_cast<int>(offsets.size()), values);
  }
  return values;
}

}  // namespace oreflow::textures
