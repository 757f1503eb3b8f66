#include "exposure_clock.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace oreflow::sources {
namespace {

constexpr double kLongestSettlingS = 1;
constexpr double kDriftTimeS = 30;
constexpr double kMostDrift = 0.002;  // which is also the most that a speed is changed by
constexpr int kArrivalsRemembered = 30;

}  // namespace

std::optional<ExposureClock::Moment> ExposureClock::place(std::optional<double> camera_s, double arrival_s) {
  const std::optional<double> camera_before_s = std::exchange(camera_s_, camera_s);
  const std::optional<double> arrival_before_s = std::exchange(arrival_s_, arrival_s);
  if (!arrival_before_s) return settle(false, arrival_s);
  const double waited_s = arrival_s - *arrival_before_s;
  if (camera_s.has_value() != camera_before_s.has_value()) followed_ = 0;
  if (!camera_s)
    return followed_ > 0 ? follow_arrivals(arrival_s) : settle(waited_s >= interval_s_ / 2, arrival_s);
  if (!camera_before_s) return settle(false, arrival_s);
  const double interval_s = *camera_s - *camera_before_s;
  return followed_ > 0 ? follow_camera(interval_s, arrival_s) : settle(waited_s >= interval_s / 2, arrival_s);
}

// Servers begin with what they had stored, all at once. The first picture that was waited for is fresh.
std::optional<ExposureClock::Moment> ExposureClock::settle(bool on_pace, double arrival_s) {
  if (!unsettled_since_s_) unsettled_since_s_ = arrival_s;
  if (arrival_s <= time_s_ || (!on_pace && arrival_s - *unsettled_since_s_ < kLongestSettlingS))
    return std::nullopt;
  unsettled_since_s_.reset();
  followed_ = 1;
  skipped_ = false;
  time_s_ = arrival_s;
  return Moment{time_s_, true};
}

std::optional<ExposureClock::Moment> ExposureClock::follow_camera(double interval_s, double arrival_s) {
  const double late_s = arrival_s - (time_s_ + interval_s);
  if (interval_s <= 0 || late_s < -kMostOffS) {  // its clock was set
    followed_ = 0;
    return settle(true, arrival_s);
  }
  time_s_ += interval_s * (1 + std::clamp(late_s / kDriftTimeS, -kMostDrift, kMostDrift));
  const bool skipped = std::exchange(skipped_, late_s > kMostOffS);
  return skipped_ ? std::nullopt : std::optional(Moment{time_s_, skipped});
}

// An alpha-beta filter with the gains of a straight-line fit through the last arrivals.
std::optional<ExposureClock::Moment> ExposureClock::follow_arrivals(double arrival_s) {
  if (followed_ == 1) interval_s_ = arrival_s - time_s_;
  const double late_s = arrival_s - (time_s_ + interval_s_);
  if (std::abs(late_s) > std::max(kMostOffS, interval_s_)) {
    followed_ = 0;
    return settle(false, arrival_s);
  }
  followed_ = std::min(followed_ + 1, kArrivalsRemembered);
  const double n = followed_;
  time_s_ += std::max(interval_s_ + late_s * 2 * (2 * n - 1) / (n * (n + 1)), interval_s_ / 2);
  interval_s_ = std::max(interval_s_ + late_s * 6 / (n * (n + 1)), interval_s_ / 2);
  return Moment{time_s_, false};
}

}  // namespace oreflow::sources
