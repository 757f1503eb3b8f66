#include <cmath>
#include <numbers>
#include <oreflow/node.hpp>
#include <utility>

#include "arrows.hpp"
#include "motion.hpp"
#include "thumbnail.hpp"

namespace oreflow::features {
namespace {

constexpr double kRadiansPerDegree = std::numbers::pi / 180;
constexpr double kUnknown = NAN;  // makes an empty cell of all that is computed from it

struct FrothMotion : Node {
  Param<double> lip_deg{
      this,       "lip_deg", 90, {-360, 360}, "direction of the lip in the picture: 0 is right, 90 down",
      Scope::site};

  Column shift_x{this, "shift_x_px", "movement to the right since the previous frame"};
  Column shift_y{this, "shift_y_px", "movement downward since the previous frame"};
  Column speed{this, "speed_px_s", "speed of the froth; empty where frames have no times; a key value"};
  Column direction{this, "direction_deg", "atan2(shift_y, shift_x), -180 to 180: 0 is right, 90 down"};
  Column stability{this, "stability",
                   "likeness of two frames once the movement is taken out, 0 to 1; a key value"};
  Column lip_speed{this, "lip_speed_px_s", "speed toward the lip; negative away from it"};
  Column shift_x_mm{this, "shift_x_mm", "shift_x_px in millimetres", kCalibrated};
  Column shift_y_mm{this, "shift_y_mm", "shift_y_px in millimetres", kCalibrated};
  Column speed_mm{this, "speed_mm_s", "speed_px_s in millimetres a second; a key value", kCalibrated};
  Column lip_speed_mm{this, "lip_speed_mm_s", "lip_speed_px_s in millimetres a second", kCalibrated};

  Output<Arrows> arrows{this, "arrows", "the froth's velocity from place to place, for overlays"};

  void reset() override {
    previous_.reset();
    moving_ = false;
  }

  Record operator()(const Frame& frame, Context& context) {
    const double time_s = context.sample.time_s.value_or(kUnknown);
    // Moving froth does not stop dead: the picture came twice, and keeps the time of its first showing.
    if (moving_ && is_repeat(previous_->frame, frame))
      return {{shift_x, 0}, {shift_y, 0}, {shift_x_mm, 0}, {shift_y_mm, 0}};

    const std::optional<MotionFrame> before = std::exchange(previous_, MotionFrame(frame));
    const double elapsed_s = time_s - std::exchange(previous_time_s_, time_s);
    const std::optional<Motion> motion = before ? measure_motion(*before, *previous_) : std::nullopt;
    moving_ = motion && cv::norm(motion->shift_px) >= 1;
    if (!motion) return {};
    if (context.wants(arrows)) context.emit(arrows, find_arrows(*before, *previous_, *motion, elapsed_s));

    const double mm_per_px = frame.mm_per_px().value_or(kUnknown);
    const cv::Point2d velocity = motion->shift_px / (elapsed_s > 0 ? elapsed_s : kUnknown);
    const double lip = *lip_deg * kRadiansPerDegree;
    const double toward_lip = velocity.dot({std::cos(lip), std::sin(lip)});
    // After a lost frame the shift spans two intervals, and only the speed keeps its meaning.
    const cv::Point2d shift = motion->shift_px * (context.after_error ? kUnknown : 1);
    return {{shift_x, shift.x},
            {shift_y, shift.y},
            {speed, cv::norm(velocity)},
            {direction, direction_deg(motion->shift_px)},
            {stability, motion->stability},
            {lip_speed, toward_lip},
            {shift_x_mm, shift.x * mm_per_px},
            {shift_y_mm, shift.y * mm_per_px},
            {speed_mm, cv::norm(velocity) * mm_per_px},
            {lip_speed_mm, toward_lip * mm_per_px}};
  }

 private:
  static double direction_deg(cv::Point2d shift_px) {
    constexpr double kNoisePx = 0.1;  // froth at rest has no direction
    return cv::norm(shift_px) < kNoisePx ? kUnknown : std::atan2(shift_px.y, shift_px.x) / kRadiansPerDegree;
  }

  std::optional<MotionFrame> previous_;
  double previous_time_s_ = kUnknown;
  bool moving_ = false;
};

OREFLOW_NODE(FrothMotion, "features.motion", "Shift, speed, direction and stability of the froth");

}  // namespace
}  // namespace oreflow::features
