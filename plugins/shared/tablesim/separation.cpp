#include "tablesim/separation.hpp"

#include <algorithm>
#include <opencv2/core.hpp>
#include <opencv2/core/matx.hpp>

namespace oreflow::tablesim {
namespace {

constexpr Settings kUsual;
constexpr double kPeakPct = 80;
constexpr double kFloorPct = 10;
constexpr double kAssayError = 0.02;  // relative, of each grade

// The next three are a least-squares fit to tables 4 to 6 of You and Liu (2023).
// Place and depth, by ln(water) and slope.
const cv::Matx22d kResponse(-3.17606, -0.19467, -0.22311, -0.79871);
// Offset, ln(angle) and ln(area ratio): at the peak, and by place, depth and heavies.
const cv::Vec3d kPeakShape(469.397, std::log(21.7468), std::log(0.05877));
const cv::Matx33d kShaping(55.832, -19.617, -137.854, -0.01619, 0.02719, 0.25, -0.04394, 0.17239, 0.34039);

struct Reading {
  Settings settings;
  BeltShape shape;
};
constexpr std::array<Reading, kStarts> kPublished{{{{44.9, 3.0, 18.01, 200}, {0.059, 23.7542, 373}},
                                                   {{43.7, 1.0, 17.86, 204}, {0.115, 32.5689, 197}},
                                                   {{65.1, 2.1, 18.05, 201}, {0.150, 38.5625, 189}},
                                                   {{30.7, 3.5, 18.05, 201}, {0.058, 22.6547, 455}},
                                                   {{30.4, 2.5, 18.05, 201}, {0.079, 23.5234, 431}},
                                                   {{59.9, 2.5, 18.05, 201}, {0.065, 23.3564, 470}}}};

double log_stroke(const Settings& settings) { return std::log(settings.stroke_mm / kUsual.stroke_mm); }
double log_rate(const Settings& settings) { return std::log(settings.rate_per_min / kUsual.rate_per_min); }

}  // namespace

// The paper holds stroke and rate still, so their effects are assumed: both carry the belt forward, a long
// stroke loosens the bed, and a fast one packs it.
Bed bed_of(const Settings& settings, const Feed& feed) {
  const cv::Vec2d washed = kResponse * cv::Vec2d(std::log(settings.water_ml_s / kUsual.water_ml_s),
                                                 settings.slope_deg - kUsual.slope_deg);
  return {feed.place + washed[0] + 1.5 * log_stroke(settings) + 1.5 * log_rate(settings),
          feed.depth + washed[1] - log_stroke(settings) + log_rate(settings), feed.heavies};
}

Settings settings_for(const Bed& wanted, const Feed& feed, Settings others) {
  const Bed now = bed_of(others, feed);
  const cv::Vec2d move = kResponse.inv() * cv::Vec2d(wanted.place - now.place, wanted.depth - now.depth);
  others.water_ml_s *= std::exp(move[0]);
  others.slope_deg += move[1];
  return others;
}

BeltShape shape_of(const Bed& bed, const Settings& settings) {
  const cv::Vec3d shape = kPeakShape + kShaping * cv::Vec3d(bed.place, bed.depth, bed.heavies);
  // The deck's sides stop the belt.
  return {std::clamp(std::exp(shape[2]), 0.015, 0.26), std::exp(shape[1]), std::clamp(shape[0], 8.0, 660.0),
          6 + 10 * log_stroke(settings)};
}

double efficiency_pct(const Bed& bed, const Settings& settings) {
  const cv::Vec4d faults(bed.place, bed.depth, log_stroke(settings), log_rate(settings));
  return kFloorPct + (kPeakPct - kFloorPct) * std::exp(-faults.dot(faults) / 2);
}

assay::Grades grades_of(const Bed& bed, const Settings& settings) {
  const double feed = 2.98 * std::exp(0.1 * (bed.heavies - 0.2));
  // A belt that crowds the splitter, or carries gangue, dilutes the concentrate.
  const double concentrate = 30 * std::exp(-0.4 * std::tanh((bed.place + bed.depth) / 3));
  const double yield =
      efficiency_pct(bed, settings) / 100 * (1 - feed / assay::kWolframiteGrade) / (concentrate / feed - 1);
  return {feed, concentrate, (feed - yield * concentrate) / (1 - yield)};
}

assay::Grades assayed(const assay::Grades& grades, Random& random) {
  return {grades.feed * random.factor(kAssayError), grades.concentrate * random.factor(kAssayError),
          grades.tailings * random.factor(kAssayError)};
}

Condition published_start(int row) {
  const Reading& reading = kPublished.at(row - 1);
  const BeltShape& shape = reading.shape;
  const cv::Vec3d bed =
      kShaping.inv() *
      (cv::Vec3d(shape.offset_px, std::log(shape.angle_deg), std::log(shape.area_ratio)) - kPeakShape);
  const Bed washed = bed_of(reading.settings, {});
  return {reading.settings, {bed[0] - washed.place, bed[1] - washed.depth, bed[2]}};
}

Feed random_feed(Random& random) {
  const Feed feed = published_start(1 + static_cast<int>(random.below(kStarts))).feed;
  return {feed.place + random.within(0.4F), feed.depth + random.within(0.4F),
          feed.heavies + random.within(0.3F)};
}

Settings trial_settings(const Feed& feed, Random& random) {
  const Settings shaking{.stroke_mm = random.uniform(14, 22), .rate_per_min = random.uniform(165, 240)};
  const double distance = 2.5 * std::pow(random.uniform(), 0.75);
  const double direction = random.within(frothsim::kPi);
  Settings settings =
      settings_for({distance * std::cos(direction), distance * std::sin(direction)}, feed, shaking);
  for (const Drive& drive : kDrives)
    settings.*drive.member = std::clamp(settings.*drive.member, drive.min, drive.max);
  return settings;
}

Feed changed(const Feed& feed) {
  return {feed.place - std::copysign(0.95, feed.place), feed.depth - std::copysign(0.65, feed.depth),
          feed.heavies + std::copysign(0.2, 1.2 - feed.heavies)};
}

}  // namespace oreflow::tablesim
