#include <algorithm>
#include <numbers>
#include <opencv2/imgproc.hpp>
#include <oreflow/bubbles.hpp>
#include <oreflow/node.hpp>

#include "overlap/overlap.hpp"

namespace oreflow::scoring {
namespace {

// Only what lies in the frame's region.
cv::Mat within(const cv::Mat& labels, const Frame& frame) {
  if (frame.mask().empty()) return labels;
  cv::Mat inside;
  labels.copyTo(inside, frame.mask());
  return inside;
}

// Of whole-picture labels, shrunk and cut as the frame was.
cv::Mat as_seen(const cv::Mat& labels, const Frame& frame) {
  cv::Mat scaled = labels;
  if (labels.size() != frame.uncut_size())
    cv::resize(labels, scaled = cv::Mat(), frame.uncut_size(), 0, 0, cv::INTER_NEAREST_EXACT);
  return within(scaled(cv::Rect(frame.offset(), frame.size())), frame);
}

struct Census {
  int count = 0;
  double d32_px = NAN;
};

Census census_of(const cv::Mat& labels) {
  const std::vector<int> areas = overlap::label_areas(labels);
  Census census;
  double cubes = 0;
  double squares = 0;
  for (std::size_t label = 1; label < areas.size(); ++label) {
    const double square = 4 * areas[label] / std::numbers::pi;
    census.count += areas[label] > 0 ? 1 : 0;
    squares += square;
    cubes += square * std::sqrt(square);
  }
  census.d32_px = cubes / squares;
  return census;
}

struct Score : Node {
  Column ap{this, "ap",
            "TP / (TP + FP + FN), averaged over IoU 0.50 to 0.95; empty where the truth has no bubble"};
  Column found_count{this, "found_count", "bubbles found"};
  Column true_count{this, "true_count", "true bubbles"};
  Column found_d32{this, "found_d32_px", "Sauter mean of the found bubbles, as far as they are in view"};
  Column true_d32{this, "true_d32_px", "the same of the true bubbles"};

  Record operator()(const Bubbles& found, const Bubbles& truth) const {
    const cv::Mat labels = within(found.labels, found.frame);
    const cv::Mat true_labels = as_seen(truth.labels, found.frame);
    const Census own = census_of(labels);
    const Census right = census_of(true_labels);
    return {{ap, right.count > 0 ? overlap::average_precision(labels, true_labels) : NAN},
            {found_count, own.count},
            {true_count, right.count},
            {found_d32, own.d32_px},
            {true_d32, right.d32_px}};
  }
};

OREFLOW_NODE(Score, "score.bubbles",
             "Compares a segmenter's bubbles, its first input, with the true ones of the whole frame");

}  // namespace
}  // namespace oreflow::scoring
