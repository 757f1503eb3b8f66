#include "report/tsne.hpp"

#include <algorithm>
#include <opencv2/core.hpp>

namespace oreflow::core::report {
namespace {

constexpr double kPerplexity = 30;
constexpr int kSteps = 400;
constexpr int kEarlySteps = 100;  // in which clusters form, pulled harder
constexpr double kEarlyPull = 8;

// Turns one row's squared distances into probabilities of the given perplexity, by bisection of the
// Gaussian's precision.
void to_probabilities(cv::Mat distances, int self, double perplexity) {
  distances.at<float>(self) = FLT_MAX;
  double nearest = 0;
  cv::minMaxLoc(distances, &nearest);
  distances.at<float>(self) = static_cast<float>(nearest);
  distances -= nearest;
  distances /= std::max(cv::mean(distances)[0], 1e-30);
  cv::Mat weights;
  double low = -10;
  double high = 20;
  for (int step = 0; step < 16; ++step) {
    const double log_precision = (low + high) / 2;
    const double precision = std::exp(log_precision);
    // Bounded, as denormal numbers are slow.
    cv::exp(cv::max(distances * -precision, -40), weights);
    weights.at<float>(self) = 0;
    const double sum = cv::sum(weights)[0];
    const double entropy = std::log(sum) + precision * distances.dot(weights) / sum;
    (entropy > std::log(perplexity) ? low : high) = log_precision;
  }
  distances = weights / cv::sum(weights)[0];
}

cv::Mat joint_probabilities(const cv::Mat& rows) {
  cv::Mat matrix;
  cv::batchDistance(rows, rows, matrix, CV_32F, cv::noArray(), cv::NORM_L2SQR);
  for (int row = 0; row < rows.rows; ++row)
    to_probabilities(matrix.row(row), row, std::clamp((rows.rows - 1) / 3.0, 1.0, kPerplexity));
  return (matrix + matrix.t()) / (2.0 * rows.rows);
}

// Of the Kullback-Leibler divergence, over 4 (the paper's equation 5).
std::vector<cv::Vec2d> gradient(const cv::Mat& joint, const std::vector<cv::Vec2d>& places, double pull) {
  std::vector<cv::Vec2d> attraction(places.size());
  std::vector<cv::Vec2d> repulsion(places.size());
  double total = 0;
  for (std::size_t i = 0; i < places.size(); ++i) {
    const auto* probabilities = joint.ptr<float>(static_cast<int>(i));
    for (std::size_t j = 0; j < i; ++j) {
      const double dx = places[i][0] - places[j][0];
      const double dy = places[i][1] - places[j][1];
      const double kernel = 1 / (1 + dx * dx + dy * dy);
      total += 2 * kernel;
      const auto apply = [&](std::vector<cv::Vec2d>& forces, double strength) {
        forces[i][0] += strength * dx;
        forces[i][1] += strength * dy;
        forces[j][0] -= strength * dx;
        forces[j][1] -= strength * dy;
      };
      apply(attraction, probabilities[j] * kernel);
      apply(repulsion, kernel * kernel);
    }
  }
  for (std::size_t i = 0; i < places.size(); ++i) attraction[i] = pull * attraction[i] - repulsion[i] / total;
  return attraction;
}

}  // namespace

std::vector<Point> tsne(const cv::Mat& rows) {
  const std::size_t count = rows.rows;
  if (count < 2) return std::vector<Point>(count);
  const cv::Mat joint = joint_probabilities(rows);
  cv::RNG random(1);
  std::vector<cv::Vec2d> places(count);
  for (cv::Vec2d& place : places) place = {random.gaussian(1e-4), random.gaussian(1e-4)};
  std::vector<cv::Vec2d> speeds(count);
  std::vector<cv::Vec2d> gains(count, {1, 1});
  for (int step = 0; step < kSteps; ++step) {
    const bool early = step < kEarlySteps;
    const double pull = early ? kEarlyPull : 1;
    const double rate = count / pull;  // Belkina et al., 2019
    const std::vector<cv::Vec2d> slopes = gradient(joint, places, pull);
    for (std::size_t i = 0; i < count; ++i) {
      for (const int axis : {0, 1}) {
        double& gain = gains[i][axis];
        double& speed = speeds[i][axis];
        gain = speed * slopes[i][axis] < 0 ? gain + 0.2 : std::max(0.8 * gain, 0.01);
        speed = (early ? 0.5 : 0.8) * speed - rate * gain * slopes[i][axis];
        places[i][axis] += speed;
      }
    }
  }
  std::vector<Point> points;
  points.reserve(count);
  for (const cv::Vec2d& place : places) points.push_back({place[0], place[1]});
  return points;
}

}  // namespace oreflow::core::report
