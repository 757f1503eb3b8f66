#include "scene_watch.hpp"

#include <algorithm>
#include <cfloat>
#include <cmath>
#include <opencv2/imgproc.hpp>

#include "box_mean.hpp"
#include "thumbnail.hpp"

namespace oreflow::features {
namespace {

constexpr int kMinThumbnailSide = 16;
constexpr int kMemorySteps = 256;
constexpr double kStepRenewal = 0.4;

// Page's cumulative sum: each step adds ln(quiet / change) to a cell's stillness. The top of a
// large bubble is quiet too, but moves on before the sum reaches kStill.
constexpr float kQuietChange = 0.33F;
constexpr float kMostEvidence = 3;
constexpr float kMostBurntOutEvidence = 0.6F;  // a burnt-out highlight hides its own movement
constexpr float kStill = 6;
constexpr float kMostStillness = 8;  // so that a wiped lens is good again within a few steps
constexpr double kBurntOut = 0.95;   // of the brightest; cameras clip at various levels

constexpr float kHousingChange = 0.4F;
constexpr double kLeastHousingShare = 0.04;
constexpr double kSteadyEdge = 0.7;  // squared mean over mean square
constexpr double kEdgeNoise = 0.5;   // squared grey levels
constexpr double kLeastLandmarkShare = 0.015;
constexpr double kLeastUsualMatch = 0.5;

// A small picture is often a crop, with bubbles as large as ever: finer cells would fit inside them.
int level_of(const Frame& frame) {
  const cv::Size smallest(640, 480);
  return thumbnail_level(frame.uncut_size().area() < smallest.area() ? smallest : frame.uncut_size(),
                         frame.size());
}

cv::Mat shrunk(const cv::Mat& picture, cv::Size size) {
  cv::Mat result = picture;
  while (result.cols >= 2 * size.width) {
    const cv::Size half(result.cols / 2, result.rows / 2);
    cv::resize(result(cv::Rect({}, half * 2)), result, half, 0, 0, cv::INTER_AREA);
  }
  return result;
}

// The change over time as a share of that from bubble to bubble: 1 once the froth has moved by a bubble.
// On smoothed pictures, since fine froth is renewed long before a large bubble has passed.
double renewal_of(const cv::Mat& before, const cv::Mat& after, const cv::Mat& region) {
  constexpr int kApart = 8;
  const cv::Rect part(0, 0, after.cols - kApart, after.rows - kApart);
  const auto distance = [&](const cv::Mat& other) {
    cv::Mat difference;
    cv::absdiff(after(part), other, difference);
    return cv::sum(difference & region(part))[0];
  };
  return std::min(distance(before(part)) / (distance(after(part + cv::Point(kApart, kApart))) + 1), 1.0);
}

cv::Mat smoothed(const cv::Mat& thumbnail) { return box_mean(thumbnail, 5); }

// Clipped, so that one highlight beside the rim cannot outweigh it.
cv::Mat edges_of(const cv::Mat& thumbnail, const cv::Mat& smooth) {
  constexpr double kClip = 6;
  cv::Mat edges;
  cv::subtract(thumbnail, smooth, edges, cv::noArray(), CV_32F);
  return cv::min(cv::max(edges, -kClip), kClip);
}

double correlation(const cv::Mat& a, const cv::Mat& b, const cv::Mat& mask) {
  cv::Mat inside;
  a.copyTo(inside, mask);
  return inside.dot(b) / (cv::norm(inside) * cv::norm(b, cv::NORM_L2, mask) + 1);
}

}  // namespace

SceneWatch::SceneWatch(const Frame& first) : level_(level_of(first)) {
  const cv::Size size = first.gray_level(level_).size();
  if (std::min(size.width, size.height) < kMinThumbnailSide) return;
  region_ = mask_at_level(first, level_);
  last_step_ = view_of(first, smoothed(first.gray_level(level_)));
  inside_ = shrunk(region_, {size.width / 2, size.height / 2}) == 255;
  usual_change_ = cv::Mat_<float>(inside_.size(), 1);
  stillness_ = cv::Mat_<float>(inside_.size(), 0.0F);
  dirt_ = cv::Mat_<uint8_t>::zeros(inside_.size());
  usual_edges_ = edges_of(last_step_.thumbnail, last_step_.smooth);
  usual_squares_ = usual_edges_.mul(usual_edges_);
}

void SceneWatch::observe(const Frame& frame) {
  if (region_.empty()) return;
  const cv::Mat& thumbnail = frame.gray_level(level_);
  const cv::Mat smooth = smoothed(thumbnail);
  const double renewal = renewal_of(last_step_.smooth, smooth, region_);
  const bool renewed = renewal > kStepRenewal;
  if (!renewed && landmarks_.empty()) return;

  const cv::Mat edges = edges_of(thumbnail, smooth);
  if (!landmarks_.empty()) {
    const double match = correlation(edges, usual_edges_, landmarks_);
    camera_moved_ = usual_match_ >= kLeastUsualMatch && match < usual_match_ / 2;
    if (camera_moved_) return;
    if (renewed) usual_match_ = usual_match_ == 0 ? match : std::lerp(usual_match_, match, 0.1);
  }
  if (renewed) learn(view_of(frame, smooth), edges, renewal);
}

SceneWatch::View SceneWatch::view_of(const Frame& frame, const cv::Mat& smooth) const {
  View view{frame.gray_level(level_), smooth};
  const cv::Mat& finer = frame.gray_level(std::max(level_ - 1, 0));
  view.slopes = cv::Mat::zeros(finer.size(), CV_8U);
  const cv::Rect part(0, 0, finer.cols - 1, finer.rows - 1);
  cv::addWeighted(finer(part), 1, finer(part + cv::Point(1, 1)), -1, 128, view.slopes(part));
  return view;
}

// By cell, the change around it over the mean change of the froth.
cv::Mat SceneWatch::relative_change(const cv::Mat& before, const cv::Mat& after) const {
  cv::Mat difference;
  cv::absdiff(before, after, difference);
  cv::Mat change;
  cv::boxFilter(shrunk(difference, inside_.size()), change, CV_32F, {3, 3});
  // Weighting by the usual change keeps the housing out of the mean.
  cv::Mat weights;
  usual_change_.copyTo(weights, inside_);
  return change * (cv::sum(weights)[0] / (change.dot(weights) + 1));
}

void SceneWatch::learn(const View& view, const cv::Mat& edges, double renewal) {
  const cv::Mat_<float> change = relative_change(last_step_.thumbnail, view.thumbnail);
  const cv::Mat_<float> slope_change = relative_change(last_step_.slopes, view.slopes);
  last_step_ = view;
  steps_ = std::min(steps_ + 1, kMemorySteps);
  const float rate = 1 / static_cast<float>(steps_);
  cv::accumulateWeighted(edges, usual_edges_, 1.0 / (steps_ + 1));
  cv::accumulateWeighted(edges.mul(edges), usual_squares_, 1.0 / (steps_ + 1));

  // After a short step, more of the ordinary froth is quiet.
  const auto quiet = static_cast<float>(kQuietChange * std::pow(renewal, 1.2));
  double brightest = 0;
  cv::minMaxLoc(view.thumbnail, nullptr, &brightest);
  bool any_still = false;
  for (int y = 0; y < inside_.rows; ++y) {
    for (int x = 0; x < inside_.cols; ++x) {
      if (inside_(y, x) == 0) continue;
      const float seen = std::min(change(y, x), slope_change(y, x));
      float& stillness = stillness_(y, x);
      if (stillness > 0 || seen < quiet) {
        const bool burnt_out = view.thumbnail.at<uint8_t>(2 * y, 2 * x) >= kBurntOut * brightest;
        const float evidence = std::min(std::log(quiet / (seen + FLT_EPSILON)),
                                        burnt_out ? kMostBurntOutEvidence : kMostEvidence);
        stillness = std::clamp(stillness + evidence, 0.0F, kMostStillness);
      }
      any_still |= stillness >= kStill;
      // Dirt must not grow into the housing by staying long enough.
      if (dirt_(y, x) == 0) usual_change_(y, x) += (seen - usual_change_(y, x)) * rate;
    }
  }
  dirt_ = 0;
  dirt_share_ = 0;
  landmarks_.release();
  if (any_still) find_housing_and_dirt();
  if (landmarks_.empty()) usual_match_ = 0;
}

void SceneWatch::find_housing_and_dirt() {
  constexpr int kReached = 1;
  cv::Mat quiet;
  cv::copyMakeBorder((usual_change_ < kHousingChange) | ~inside_, quiet, 1, 1, 1, 1, cv::BORDER_CONSTANT,
                     255);
  cv::floodFill(quiet, {0, 0}, kReached, nullptr, {}, {}, 8);
  const cv::Mat housing = quiet(cv::Rect({1, 1}, inside_.size())) == kReached;
  const cv::Mat still = stillness_ >= kStill;
  const double cells = cv::countNonZero(inside_);
  // The housing shades the froth beside it, and its rim has the strongest edges.
  cv::Mat surround;
  cv::dilate(still & housing, surround, cv::Mat(), {-1, -1}, 3);
  dirt_ = still & ~housing & ~surround;
  dirt_share_ = cv::countNonZero(dirt_) / cells;
  if (cv::countNonZero(still & housing) < kLeastHousingShare * cells) return;
  cv::resize(surround & inside_, landmarks_, region_.size(), 0, 0, cv::INTER_NEAREST);
  landmarks_ &= usual_edges_.mul(usual_edges_) > kSteadyEdge * usual_squares_ + kEdgeNoise;
  // A featureless housing of the froth's own grey has only a few, by chance.
  if (cv::countNonZero(landmarks_) < kLeastLandmarkShare * cv::countNonZero(region_)) landmarks_.release();
}

}  // namespace oreflow::features
