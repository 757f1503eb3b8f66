#include "bursts.hpp"
#include "shift_columns.hpp"

namespace oreflow::paper_features {
namespace {

struct Bursts : Node {
  ShiftColumns shift{this};
  Column count{this, "burst_count",
               "bubbles that have vanished since the previous frame, away from the border"};
  Column rate{this, "burst_rate_pct", "their weighted share of the area, over the number of bubbles"};

  void prepare(Setup& setup) override {
    shift.prepare(setup);
    setup.lookback_samples = 1;
  }
  void reset() override { previous_.clear(); }

  Record operator()(const Bubbles& bubbles, const Record& motion, Context& context) {
    const std::vector<Shape> before = std::exchange(previous_, measure_shapes(bubbles));
    const std::optional<cv::Point2d> shift_px = shift.read_px(motion);
    if (!shift_px || before.empty() || context.after_error) return {};
    const std::vector<Shape> burst = find_bursts(before, *shift_px, bubbles, previous_);
    return {{count, burst.size()}, {rate, burst_rate_percent(burst, before)}};
  }

 private:
  std::vector<Shape> previous_;
};

OREFLOW_NODE(Bursts, "features.bursts",
             "Bubbles that burst, from the bubbles and the motion of one frame after another");

}  // namespace
}  // namespace oreflow::paper_features
