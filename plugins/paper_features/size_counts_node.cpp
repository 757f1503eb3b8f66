#include <oreflow/node.hpp>

#include "shapes.hpp"

namespace oreflow::paper_features {
namespace {

struct SizeCounts : Node {
  Param<int> bins{this, "bins", 40, {2, 1000}, "number of equal intervals"};
  Param<double> max_diameter_px{this,
                                "max_diameter_px",
                                200,
                                {1, Frame::kMaxSide},
                                "where they end; the last also takes larger bubbles"};
  Column counts{this, "size_counts", "bubbles in each interval of diameter", ColumnKind::vector};

  Record operator()(const Bubbles& bubbles) const {
    std::vector<double> histogram(*bins);
    for (const Shape& shape : measure_shapes(bubbles))
      ++histogram[std::min(static_cast<int>(shape.diameter_px() * *bins / *max_diameter_px), *bins - 1)];
    return {{counts, std::move(histogram)}};
  }
};

OREFLOW_NODE(SizeCounts, "features.size_counts", "Histogram of the bubble diameters in equal intervals");

}  // namespace
}  // namespace oreflow::paper_features
