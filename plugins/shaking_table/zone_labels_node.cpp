#include <oreflow/bubbles.hpp>
#include <oreflow/node.hpp>
#include <oreflow/zones.hpp>

namespace oreflow::shaking_table {
namespace {

struct ZoneLabels : Node {
  Bubbles operator()(const Frame& frame, const Zones& zones) const {
    if (frame.size() != zones.labels.size()) throw std::runtime_error("the zones are of another frame");
    Bubbles labelled{
        frame, {}, cv::countNonZero(zones.labels == Zones::kBelt) > 0 ? Zones::kBelt : Zones::kWater};
    zones.labels.convertTo(labelled.labels, CV_16U);
    return labelled;
  }
};

OREFLOW_NODE(ZoneLabels, "filter.zone_labels",
             "A shaking table's zones in the form that sink.labels writes: 0 off the deck, 1 water, 2 belt");

}  // namespace
}  // namespace oreflow::shaking_table
