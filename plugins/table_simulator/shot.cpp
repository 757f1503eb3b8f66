#include "shot.hpp"

#include "tablesim/outline.hpp"
#include "tablesim/render.hpp"

namespace oreflow::table_simulator {
namespace {

Record truth_of(const tablesim::Moment& moment, const tablesim::Site& site, tablesim::Random random) {
  const assay::Grades assays = tablesim::assayed(moment.grades, random);
  const tablesim::TrueFeatures belt = tablesim::features_of(moment.shape, site.view);
  Record truth;
  std::size_t column = 0;
  for (const tablesim::Drive& drive : tablesim::kDrives) truth.set(column++, moment.settings.*drive.member);
  for (const double value :
       {assays.feed, assays.concentrate, assays.tailings,
        assay::efficiency_pct(assays, assay::kWolframiteGrade), moment.efficiency_pct, belt.area_ratio,
        belt.angle_deg, belt.offset_px, belt.left_edge_px, belt.right_edge_px})
    truth.set(column++, value);
  return truth;
}

}  // namespace

Columns truth_columns() {
  return {{"water_ml_s", "wash water, as set"},
          {"slope_deg", "cross slope, as set"},
          {"stroke_mm", "stroke, as set"},
          {"rate_per_min", "stroke rate, as set"},
          {"feed_grade_pct", "simulated assay"},
          {"concentrate_grade_pct", "simulated assay"},
          {"tailings_grade_pct", "simulated assay"},
          {"efficiency_pct", "from those three assays, with their errors"},
          {"true_efficiency_pct", "without them"},
          {"true_r", "belt area over water area"},
          {"true_theta_deg", "angle between the belt's edges"},
          {"true_l1_px", "from the deck's left edge to the belt, in a picture 1024 wide"},
          {"true_l2_px", "length of the belt's left edge, likewise"},
          {"true_l3_px", "length of its right edge, likewise"}};
}

Shot shoot(const tablesim::Stage& stage, const std::optional<tablesim::Moment>& moment, std::uint64_t seed,
           bool with_zones) {
  const tablesim::Rendering seen =
      tablesim::render(stage, moment ? std::optional(moment->shape) : std::nullopt, tablesim::mix(seed, 0));
  Shot shot{Frame(seen.picture), Record(), std::nullopt};
  if (moment) shot.truth = truth_of(*moment, stage.site, tablesim::Random(tablesim::mix(seed, 1)));
  if (with_zones) {
    cv::Mat labels;
    seen.zones.convertTo(labels, CV_16U);
    shot.true_bubbles = Bubbles{shot.frame, labels, moment ? 2 : 1};
  }
  return shot;
}

}  // namespace oreflow::table_simulator
