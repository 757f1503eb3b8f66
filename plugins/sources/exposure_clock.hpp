#pragma once

#include <optional>

namespace oreflow::sources {

// When each picture of one connection was taken, on the steady clock. Intervals are the camera's own, or
// else those of arrival with the network's jitter smoothed out.
class ExposureClock {
 public:
  static constexpr double kMostOffS = 1;  // between a picture's time and its arrival

  struct Moment {
    double steady_s;
    bool starts_clip;
  };

  // Empty for a picture that has waited in a buffer.
  std::optional<Moment> place(std::optional<double> camera_s, double arrival_s);

 private:
  std::optional<Moment> follow_camera(double interval_s, double arrival_s);
  std::optional<Moment> follow_arrivals(double arrival_s);
  std::optional<Moment> settle(bool on_pace, double arrival_s);

  std::optional<double> camera_s_;  // of the picture before
  std::optional<double> arrival_s_;
  std::optional<double> unsettled_since_s_;
  double time_s_ = 0;
  double interval_s_ = 0;  // between arrivals
  int followed_ = 0;       // pictures since it settled
  bool skipped_ = false;
};

}  // namespace oreflow::sources
