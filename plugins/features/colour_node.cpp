#include <oreflow/gray_first.hpp>
#include <oreflow/node.hpp>

#include "colour.hpp"

namespace oreflow::features {
namespace {

struct Colour : Node {
  Column red{this, "red", "mean of the red channel, 0 to 255"};
  Column green{this, "green", "mean of the green channel, 0 to 255"};
  Column blue{this, "blue", "mean of the blue channel, 0 to 255"};

  Record operator()(const Frame& frame) const {
    const std::optional<cv::Vec3d> known = known_mean_bgr(frame);
    const cv::Vec3d bgr = known ? *known : mean_colour(frame.bgr(), frame.mask());
    return {{red, bgr[2]}, {green, bgr[1]}, {blue, bgr[0]}};
  }
};

OREFLOW_NODE(Colour, "features.colour", "Mean colour of the froth");

}  // namespace
}  // namespace oreflow::features
