#include <oreflow/bubbles.hpp>
#include <oreflow/node.hpp>

#include "bubble_sizes.hpp"

namespace oreflow::features {
namespace {

struct Sizes : Node {
  Column count{this, "bubble_count", "bubbles in view, whole or cut by the border"};
  Column d10{this, "d10_px", "diameter that 10% of the bubbles stay below"};
  Column d50{this, "d50_px", "median diameter"};
  Column d90{this, "d90_px", "diameter that 90% of the bubbles stay below"};
  Column d32{this, "d32_px", "Sauter mean diameter; a key value"};
  Column area{this, "mean_area_px2", "mean area of a bubble"};
  Column perimeter{this, "mean_perimeter_px", "mean perimeter of a bubble"};
  Column histogram{this, "size_histogram",
                   "shares of the bubbles in 20 bins of diameter, two to an octave, from 2 to 2048 px",
                   ColumnKind::vector};
  Column d10_mm{this, "d10_mm", "d10_px in millimetres", kCalibrated};
  Column d50_mm{this, "d50_mm", "d50_px in millimetres", kCalibrated};
  Column d90_mm{this, "d90_mm", "d90_px in millimetres", kCalibrated};
  Column d32_mm{this, "d32_mm", "d32_px in millimetres; a key value", kCalibrated};
  Column area_mm{this, "mean_area_mm2", "mean_area_px2 in square millimetres", kCalibrated};
  Column perimeter_mm{this, "mean_perimeter_mm", "mean_perimeter_px in millimetres", kCalibrated};

  Record operator()(const Bubbles& bubbles) const {
    BubbleSizes sizes = measure_bubbles(bubbles.labels, bubbles.count, bubbles.frame.mask());
    if (sizes.count == 0) return {{count, 0}};
    const double mm_per_px = bubbles.frame.mm_per_px().value_or(NAN);
    return {{count, sizes.count},
            {d10, sizes.d10_px},
            {d50, sizes.d50_px},
            {d90, sizes.d90_px},
            {d32, sizes.d32_px},
            {area, sizes.mean_area_px2},
            {perimeter, sizes.mean_perimeter_px},
            {histogram, std::move(sizes.histogram)},
            {d10_mm, sizes.d10_px * mm_per_px},
            {d50_mm, sizes.d50_px * mm_per_px},
            {d90_mm, sizes.d90_px * mm_per_px},
            {d32_mm, sizes.d32_px * mm_per_px},
            {area_mm, sizes.mean_area_px2 * mm_per_px * mm_per_px},
            {perimeter_mm, sizes.mean_perimeter_px * mm_per_px}};
  }
};

OREFLOW_NODE(Sizes, "features.bubbles", "Number and size distribution of the bubbles");

}  // namespace
}  // namespace oreflow::features
