#include <oreflow/frame.hpp>

#include "shift_columns.hpp"

namespace oreflow::paper_features {
namespace {

// The zinc method's 192×144 block starts in the corner that the froth comes from. It is in view while
// any of its 8×4 sub-blocks is whole, and the last of those is the one that began in the very corner.
struct Transit : Node {
  static constexpr int kSubBlockWidth = 192 / 8;
  static constexpr int kSubBlockHeight = 144 / 4;

  ShiftColumns shift{this};
  Column frames{this, "transit_frames", "frames for which the block stays in view, at its mean speed so far"};

  void prepare(Setup& setup) override { shift.prepare(setup); }
  void reset() override {
    travelled_px_ = {};
    steps_ = 0;
  }

  Record operator()(const Frame& frame, const Record& motion) {
    const std::optional<cv::Point2d> shift_px = shift.read_px(motion);
    const cv::Size room = frame.size() - cv::Size(kSubBlockWidth, kSubBlockHeight);
    if (!shift_px || room.empty()) return {};
    travelled_px_ += *shift_px;
    ++steps_;
    // Infinite, and so empty, for froth at rest.
    const double steps_in_view = std::min(steps_ * room.width / std::abs(travelled_px_.x),
                                          steps_ * room.height / std::abs(travelled_px_.y));
    if (steps_ > steps_in_view) reset();
    return {{frames, std::floor(steps_in_view) + 1}};
  }

 private:
  cv::Point2d travelled_px_;
  double steps_ = 0;
};

OREFLOW_NODE(Transit, "features.transit",
             "How long a block of froth stays in view: the window length for features.size_trend");

}  // namespace
}  // namespace oreflow::paper_features
